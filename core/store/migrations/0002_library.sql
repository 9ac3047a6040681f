-- What was read from one sequence of bytes, whichever paths hold it.
CREATE TABLE contents (
    hash TEXT PRIMARY KEY,
    title TEXT NOT NULL DEFAULT '',
    date TEXT,                      -- ISO date that the file states about itself
    pages INTEGER,
    problem TEXT,                   -- why all or part of its text is missing
    revision INTEGER NOT NULL       -- of the folder, when its passages were last written
) WITHOUT ROWID;
CREATE INDEX contents_by_revision ON contents (revision);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- follows the file through edits and renames
    path TEXT NOT NULL UNIQUE,
    content TEXT NOT NULL REFERENCES contents (hash),
    size INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    kept_under TEXT,                -- the restricted path that it left, until it is released
    revision INTEGER NOT NULL       -- of the folder, when it got this content
);
CREATE INDEX documents_by_content ON documents (content);

CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so an index cannot name the wrong text
    content TEXT NOT NULL REFERENCES contents (hash) ON DELETE CASCADE,
    ordinal INTEGER NOT NULL,
    page INTEGER,
    locator TEXT NOT NULL,
    headings TEXT NOT NULL,         -- one a line, outermost first
    text TEXT NOT NULL
);
CREATE UNIQUE INDEX passages_in_order ON passages (content, ordinal);
