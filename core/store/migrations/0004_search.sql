-- Contents whose passages the word index has yet to take in or let go.
CREATE TABLE word_backlog (id INTEGER PRIMARY KEY AUTOINCREMENT, content TEXT NOT NULL);
CREATE TRIGGER words_added AFTER INSERT ON contents
BEGIN INSERT INTO word_backlog (content) VALUES (new.hash); END;
CREATE TRIGGER words_changed AFTER UPDATE OF revision, title ON contents
BEGIN INSERT INTO word_backlog (content) VALUES (new.hash); END;
CREATE TRIGGER words_removed AFTER DELETE ON contents
BEGIN INSERT INTO word_backlog (content) VALUES (old.hash); END;
