CREATE TABLE traces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    message TEXT NOT NULL UNIQUE,   -- the key of the question
    session TEXT NOT NULL,
    audience TEXT NOT NULL,
    scope TEXT NOT NULL,
    person TEXT NOT NULL,
    question TEXT NOT NULL,
    route TEXT NOT NULL,
    answer TEXT NOT NULL            -- JSON, with its citations and how it came about
);
CREATE INDEX traces_by_time ON traces (at);
CREATE INDEX traces_by_session ON traces (session, id);

CREATE TABLE votes (
    trace INTEGER NOT NULL REFERENCES traces (id) ON DELETE CASCADE,
    person TEXT NOT NULL,
    is_up INTEGER NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (trace, person, is_up)
) WITHOUT ROWID;
