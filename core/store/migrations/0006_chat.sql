CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    platform TEXT NOT NULL,
    lane TEXT NOT NULL,             -- the events of one lane are handled in order
    happened_at REAL NOT NULL,
    received_at REAL NOT NULL,
    event TEXT,                     -- NULL once handled: the key alone turns a redelivery away
    attempts INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX inbox_waiting ON inbox (lane, happened_at, id) WHERE event IS NOT NULL;
CREATE INDEX inbox_by_age ON inbox (received_at);

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    platform TEXT NOT NULL,
    channel TEXT NOT NULL,
    thread TEXT,
    person TEXT NOT NULL,           -- whom it answers
    post TEXT NOT NULL,
    remark TEXT NOT NULL DEFAULT '',
    is_draft INTEGER NOT NULL,
    version INTEGER NOT NULL DEFAULT 1,
    delivered INTEGER NOT NULL DEFAULT 0,   -- the last version that was shown, or refused
    is_whole INTEGER NOT NULL DEFAULT 0,    -- a version that is no draft has been shown
    sending_since REAL,             -- a message may have arrived whose id is not recorded
    fresh_starts INTEGER NOT NULL DEFAULT 0,  -- how often its draft was lost
    failures INTEGER NOT NULL DEFAULT 0,
    due_at REAL NOT NULL DEFAULT 0,
    created_at REAL NOT NULL
);
CREATE INDEX outbox_waiting ON outbox (platform, channel, id) WHERE delivered < version;
CREATE INDEX outbox_undecided ON outbox (platform, id)
    WHERE json_extract(post, '$[0].reactions') != '[]';
CREATE INDEX outbox_by_age ON outbox (created_at);

-- The messages that a post became: more than one if it was long.
CREATE TABLE parts (
    post INTEGER NOT NULL REFERENCES outbox (id) ON DELETE CASCADE,
    ordinal INTEGER NOT NULL,
    message TEXT NOT NULL,
    shown TEXT NOT NULL,            -- a hash of what it shows, or empty if that is not known
    PRIMARY KEY (post, ordinal)
) WITHOUT ROWID;
CREATE INDEX parts_by_message ON parts (message);
CREATE TRIGGER part_recorded AFTER INSERT ON parts
BEGIN UPDATE outbox SET sending_since = NULL WHERE id = new.post; END;

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    platform TEXT NOT NULL,
    channel TEXT NOT NULL,
    thread TEXT,
    is_direct INTEGER NOT NULL,
    asker TEXT,                     -- who may follow up without a mention
    active_at REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX sessions_by_activity ON sessions (active_at);

CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    role TEXT NOT NULL,
    text TEXT NOT NULL,
    speaker TEXT NOT NULL,          -- for the bot's turn, whom it answers
    name TEXT NOT NULL,
    message TEXT NOT NULL,
    said_at REAL NOT NULL,
    addressed INTEGER NOT NULL,
    trace INTEGER
);
CREATE INDEX turns_by_session ON turns (session, id);
CREATE INDEX turns_by_age ON turns (said_at);
CREATE UNIQUE INDEX turns_by_message ON turns (message, session);
