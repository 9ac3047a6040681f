-- Contents whose passages the word index has yet to take in or let go.
CREATE TABLE word_backlog (id INTEGER PRIMARY KEY AUTOINCREMENT, content TEXT NOT NULL);

-- When each document last changed, so that any process can bring its listing up to date.
CREATE TABLE document_changes (
    tick INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL
);
CREATE INDEX document_changes_by_document ON document_changes (document);
CREATE TRIGGER document_changes_kept_short AFTER INSERT ON document_changes
BEGIN DELETE FROM document_changes WHERE document = new.document AND tick < new.tick; END;

CREATE TRIGGER content_added AFTER INSERT ON contents
BEGIN INSERT INTO word_backlog (content) VALUES (new.hash); END;
CREATE TRIGGER content_removed AFTER DELETE ON contents
BEGIN INSERT INTO word_backlog (content) VALUES (old.hash); END;
CREATE TRIGGER content_changed AFTER UPDATE OF revision, title, date, pages, problem ON contents
BEGIN
    INSERT INTO word_backlog (content) VALUES (new.hash);
    INSERT INTO document_changes (document) SELECT id FROM documents WHERE content = new.hash;
END;

CREATE TRIGGER document_added AFTER INSERT ON documents
BEGIN INSERT INTO document_changes (document) VALUES (new.id); END;
CREATE TRIGGER document_removed AFTER DELETE ON documents
BEGIN INSERT INTO document_changes (document) VALUES (old.id); END;
CREATE TRIGGER document_changed
AFTER UPDATE OF path, content, modified_ns, kept_under, revision ON documents
BEGIN INSERT INTO document_changes (document) VALUES (new.id); END;
