-- What was read from one sequence of bytes, whichever paths hold it.
CREATE TABLE contents (
    hash TEXT PRIMARY KEY,
    title TEXT NOT NULL DEFAULT '',
    date TEXT,                      -- ISO date that the file states about itself
    pages INTEGER,
    problem TEXT,                   -- why all or part of its text is missing
    revision INTEGER NOT NULL,      -- of the folder, when its passages were last written
    reader TEXT NOT NULL DEFAULT '',            -- the version and the options that read it
    passage_count INTEGER NOT NULL DEFAULT 0,
    scans INTEGER NOT NULL DEFAULT 0,           -- pages that wait for OCR
    credential TEXT,                            -- why only a `!` line lets it in
    sketch TEXT NOT NULL DEFAULT ''             -- recognises it after an edit
) WITHOUT ROWID;
CREATE INDEX contents_with_scans ON contents (scans) WHERE scans > 0;
CREATE INDEX contents_by_revision ON contents (revision);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- follows the file through edits and renames
    path TEXT NOT NULL UNIQUE,
    content TEXT NOT NULL REFERENCES contents (hash),
    size INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    changed_ns INTEGER NOT NULL DEFAULT 0,  -- 0 until the file is known to have settled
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

-- Credentials. They are no documents, so no search or tool can come upon them.
CREATE TABLE held_back (
    path TEXT PRIMARY KEY,
    cause TEXT NOT NULL,
    content TEXT NOT NULL,          -- empty if its name was enough, and it was never opened
    reader TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    changed_ns INTEGER NOT NULL,
    kept_under TEXT
) WITHOUT ROWID;

-- Documents that have lately gone from their path, and may turn up at another.
CREATE TABLE departures (
    document INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    content TEXT NOT NULL,
    kept_under TEXT,
    revision INTEGER NOT NULL,
    noted_at REAL NOT NULL
);
-- What each is recognised by: its path, its bytes, its name and the parts of its sketch.
CREATE TABLE departure_marks (
    mark TEXT NOT NULL,
    document INTEGER NOT NULL REFERENCES departures ON DELETE CASCADE,
    PRIMARY KEY (mark, document)
) WITHOUT ROWID;
CREATE INDEX departure_marks_by_document ON departure_marks (document);

-- Bytes that were deleted from a restricted path or overwritten there.
CREATE TABLE restricted_bytes (digest TEXT PRIMARY KEY, under TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE attachments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    message TEXT NOT NULL,
    person TEXT NOT NULL,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    added_at REAL NOT NULL,
    problem TEXT,
    passages TEXT NOT NULL,         -- JSON
    media_type TEXT,
    picture BLOB,
    UNIQUE (session, message, name, digest)
);
