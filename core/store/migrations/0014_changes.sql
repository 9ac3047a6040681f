-- What happened to each document. It holds no text.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,               -- when it was noticed
    kind TEXT NOT NULL,             -- added, edited, renamed or removed
    document INTEGER NOT NULL,
    locations TEXT NOT NULL,        -- JSON: where it lay before and after, and who saw it there
    old_text TEXT,                  -- fingerprints, which tell a save from an edit
    new_text TEXT,
    awaited TEXT                    -- the new content, while it waits for OCR or the second pass
);
CREATE INDEX changes_by_time ON changes (at);
CREATE INDEX changes_by_document ON changes (document);
CREATE INDEX changes_awaiting ON changes (awaited) WHERE awaited IS NOT NULL;

-- The text that a document had before an edit.
CREATE TABLE former_texts (
    change INTEGER PRIMARY KEY REFERENCES changes ON DELETE CASCADE,
    document INTEGER NOT NULL,
    reader TEXT NOT NULL,
    scans INTEGER NOT NULL,         -- pages that still waited for OCR
    passages BLOB NOT NULL          -- compressed JSON
);
CREATE INDEX former_texts_by_document ON former_texts (document);

-- Documents whose history was dropped, and whose present text must not become former text.
CREATE TABLE dropped_texts (document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE);

CREATE TABLE watches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT NOT NULL,
    path TEXT NOT NULL,             -- empty for the whole folder
    document INTEGER,
    told INTEGER NOT NULL,          -- the last change that has been dealt with
    told_at REAL NOT NULL DEFAULT 0
);

INSERT INTO state (name, value) VALUES ('changes.begins', strftime('%s', 'now'));
