CREATE TABLE cards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'candidate',   -- or confirmed, rejected, retired
    created_at REAL NOT NULL,
    changed_at REAL NOT NULL,                   -- when it got its status
    reach TEXT NOT NULL DEFAULT '{}'            -- JSON: where it is shown and obeyed
);
CREATE INDEX cards_by_status ON cards (status, changed_at);

-- Stored answers. The text is in the trace.
CREATE TABLE answers (
    trace INTEGER PRIMARY KEY REFERENCES traces (id) ON DELETE CASCADE,
    wording TEXT NOT NULL,          -- a hash of the question without case, spacing and its last mark
    audience TEXT NOT NULL,
    paths TEXT NOT NULL,            -- the rest of its scope
    stamp TEXT NOT NULL,            -- a hash of the guidelines, cards and notes behind it
    seen TEXT NOT NULL,             -- JSON: where each document lay that went to the model
    lines TEXT NOT NULL,            -- JSON: checksums of the lines around its quotes
    citations TEXT NOT NULL,        -- JSON: where its quotes were last found
    checked INTEGER NOT NULL,       -- the last revision in which nothing newer was found
    UNIQUE (wording, audience, paths)
);

-- Every answer that was given, with what memory did for it and has since learned about it.
CREATE TABLE replies (
    trace INTEGER PRIMARY KEY REFERENCES traces (id) ON DELETE CASCADE,
    origin TEXT NOT NULL,           -- the key of the question that it was first written for
    is_hit INTEGER,                 -- NULL for small talk
    tokens_saved INTEGER NOT NULL,
    is_dropped INTEGER NOT NULL DEFAULT 0,      -- taken out of memory, so never to be filed
    standing TEXT NOT NULL DEFAULT '',          -- or outdated, forgotten, retracted
    remarked TEXT NOT NULL DEFAULT '',          -- the standing that its post shows
    remarked_at REAL
);
CREATE INDEX replies_by_origin ON replies (origin);
CREATE INDEX replies_to_remark ON replies (trace) WHERE standing != remarked;
CREATE INDEX replies_by_remark ON replies (remarked_at) WHERE remarked_at IS NOT NULL;

-- The origins of answers that have a thumbs-down, on themselves or on a repeat.
CREATE VIEW disliked AS
SELECT origin FROM votes CROSS JOIN replies USING (trace) WHERE NOT is_up;
CREATE INDEX votes_down ON votes (trace) WHERE NOT is_up;

CREATE TABLE claims (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    concept TEXT NOT NULL,          -- the title without case and marks
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    links TEXT NOT NULL,            -- JSON: other concepts
    terms TEXT NOT NULL,
    audience TEXT NOT NULL,
    scope TEXT NOT NULL,            -- all that its writer could see
    origin TEXT NOT NULL,           -- the key of the question that it was learned from
    person TEXT NOT NULL,
    tokens INTEGER NOT NULL,        -- what that question cost
    at REAL NOT NULL
);
CREATE INDEX claims_by_concept ON claims (concept);
CREATE INDEX claims_by_origin ON claims (origin);

CREATE TABLE claim_terms (
    term TEXT NOT NULL,
    audience TEXT NOT NULL,
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    PRIMARY KEY (term, audience, claim)
) WITHOUT ROWID;
CREATE INDEX claim_terms_by_claim ON claim_terms (claim);

CREATE TABLE disagreements (
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    other INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    PRIMARY KEY (claim, other)
) WITHOUT ROWID;
CREATE INDEX disagreements_by_other ON disagreements (other);

-- The evidence of a claim or of a reply, followed as the folder changes.
CREATE TABLE quotes (
    id INTEGER PRIMARY KEY,
    claim INTEGER REFERENCES claims ON DELETE CASCADE,
    reply INTEGER REFERENCES replies ON DELETE CASCADE,
    document INTEGER NOT NULL,
    content TEXT NOT NULL,
    ordinal INTEGER NOT NULL,
    quote TEXT NOT NULL,
    reading TEXT NOT NULL,          -- the content and revision in which it was last looked for
    is_lost INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX quotes_by_claim ON quotes (claim) WHERE claim IS NOT NULL;
CREATE INDEX quotes_by_reply ON quotes (reply) WHERE reply IS NOT NULL;

CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message TEXT NOT NULL UNIQUE,
    text TEXT NOT NULL,
    terms TEXT NOT NULL,
    person TEXT NOT NULL,
    name TEXT NOT NULL,
    trace INTEGER,                  -- the question that it repeats, if it is an owner's answer
    asker TEXT,
    audience TEXT NOT NULL,
    scope TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'waiting',     -- or accepted, rejected
    at REAL NOT NULL
);
CREATE INDEX notes_by_audience ON notes (status, audience);

CREATE TABLE saved (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,             -- of its file
    written TEXT NOT NULL DEFAULT '',           -- a hash of what that file shows, and where
    question TEXT NOT NULL,
    terms TEXT NOT NULL,
    answer TEXT NOT NULL,
    seen TEXT NOT NULL,
    person TEXT NOT NULL,
    asker TEXT NOT NULL,
    audience TEXT NOT NULL,
    scope TEXT NOT NULL,
    at REAL NOT NULL
);

CREATE TRIGGER saved_discarded AFTER DELETE ON saved
BEGIN INSERT INTO jobs (kind, payload) VALUES ('discard', json_quote(old.name)); END;

CREATE TABLE summaries (
    content TEXT PRIMARY KEY REFERENCES contents (hash) ON DELETE CASCADE,
    text TEXT NOT NULL              -- empty if the model gave none
) WITHOUT ROWID;

-- The replies to commands that remove something, so that one that comes again does no more.
CREATE TABLE removals (message TEXT PRIMARY KEY, reply TEXT NOT NULL, at REAL NOT NULL);

-- The files in wiki/sources, and the text that each was written from.
CREATE TABLE source_views (name TEXT PRIMARY KEY, reading TEXT NOT NULL) WITHOUT ROWID;

-- Counts changes, whichever process makes them, so that a view knows when it is behind.
CREATE TABLE ticks (name TEXT PRIMARY KEY, count INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
INSERT INTO ticks (name) VALUES ('claims'), ('summaries'), ('questions'), ('saved'), ('votes');
CREATE TRIGGER claim_added AFTER INSERT ON claims
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'claims'; END;
CREATE TRIGGER claim_removed AFTER DELETE ON claims
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'claims'; END;
CREATE TRIGGER disagreement_added AFTER INSERT ON disagreements
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'claims'; END;
CREATE TRIGGER summary_added AFTER INSERT ON summaries
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'summaries'; END;
CREATE TRIGGER question_added AFTER INSERT ON traces
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'questions'; END;
CREATE TRIGGER question_changed AFTER UPDATE ON traces
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'questions'; END;
CREATE TRIGGER question_removed AFTER DELETE ON traces
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'questions'; END;
CREATE TRIGGER saved_added AFTER INSERT ON saved
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'saved'; END;
CREATE TRIGGER saved_removed AFTER DELETE ON saved
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'saved'; END;
CREATE TRIGGER note_removed AFTER DELETE ON notes
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'saved'; END;
CREATE TRIGGER vote_added AFTER INSERT ON votes
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'votes'; END;
CREATE TRIGGER vote_removed AFTER DELETE ON votes
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'votes'; END;
