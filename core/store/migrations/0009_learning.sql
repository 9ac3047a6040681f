ALTER TABLE cards ADD COLUMN wording TEXT NOT NULL DEFAULT '';  -- a hash of the text without case
ALTER TABLE cards ADD COLUMN other INTEGER REFERENCES cards ON DELETE SET NULL;
ALTER TABLE cards ADD COLUMN relation TEXT NOT NULL DEFAULT ''; -- to the other: opposite, supersedes
ALTER TABLE cards ADD COLUMN is_posted INTEGER NOT NULL DEFAULT 0;  -- since it got its status
CREATE INDEX cards_by_wording ON cards (wording);

-- The audit trail: every status that a card has had.
CREATE TABLE card_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    at REAL NOT NULL,
    status TEXT NOT NULL,
    cause TEXT NOT NULL,            -- empty when a person decided
    person TEXT NOT NULL,
    name TEXT NOT NULL
);
CREATE INDEX card_changes_by_card ON card_changes (card, id);

-- A card's evidence. When its transcript goes, it stays as a count.
CREATE TABLE observations (
    card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    session TEXT,
    person TEXT,
    trace INTEGER REFERENCES traces ON DELETE SET NULL,
    signal TEXT NOT NULL,
    at REAL NOT NULL,
    UNIQUE (card, session)
);
CREATE INDEX observations_by_trace ON observations (trace);

-- The signals that the miner has read.
CREATE TABLE mined (
    trace INTEGER NOT NULL REFERENCES traces ON DELETE CASCADE,
    mark TEXT NOT NULL,             -- the key of a message, or the kind of a signal that has none
    PRIMARY KEY (trace, mark)
) WITHOUT ROWID;

-- Mined rules that have yet to be compared with the cards.
CREATE TABLE sightings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    reach TEXT NOT NULL,
    session TEXT NOT NULL,
    person TEXT NOT NULL,
    trace INTEGER NOT NULL REFERENCES traces ON DELETE CASCADE,
    signal TEXT NOT NULL
);

CREATE TABLE verdicts (
    trace INTEGER PRIMARY KEY REFERENCES traces ON DELETE CASCADE,
    origin TEXT NOT NULL UNIQUE,    -- the key of the question that the answer was first written for
    verdict TEXT NOT NULL,          -- empty if the model gave none
    reason TEXT NOT NULL,
    at REAL NOT NULL
);

CREATE TABLE topics (
    trace INTEGER PRIMARY KEY REFERENCES traces ON DELETE CASCADE,
    name TEXT NOT NULL              -- empty if the model gave none
);

-- The answers that a review has had filed into the wiki.
CREATE TABLE fills (trace INTEGER PRIMARY KEY REFERENCES traces ON DELETE CASCADE);

CREATE TABLE previews (
    card INTEGER PRIMARY KEY REFERENCES cards ON DELETE CASCADE,
    trace INTEGER NOT NULL,         -- outlives its trace until the card's posts have been edited
    answer TEXT NOT NULL
);

-- What each line of a kept report rests on, so that it can be taken out again.
CREATE TABLE report_lines (
    file TEXT NOT NULL,
    line TEXT NOT NULL,             -- a hash
    traces TEXT NOT NULL,           -- JSON
    documents TEXT NOT NULL,        -- JSON
    PRIMARY KEY (file, line)
) WITHOUT ROWID;

CREATE TRIGGER question_deleted AFTER UPDATE OF question ON traces WHEN new.question = '' BEGIN
    DELETE FROM topics WHERE trace = new.id;
    DELETE FROM sightings WHERE trace = new.id;
    UPDATE verdicts SET reason = '' WHERE trace = new.id;
END;
