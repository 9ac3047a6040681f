-- The channels whose history is indexed.
CREATE TABLE history_channels (
    id TEXT PRIMARY KEY,            -- with its platform: slack:C0HR
    place TEXT NOT NULL,            -- its workspace or server
    name TEXT NOT NULL,
    private INTEGER NOT NULL
) WITHOUT ROWID;

-- What people said there. Documents and passages are written from these rows.
CREATE TABLE history_messages (
    number INTEGER PRIMARY KEY,     -- the millisecond in which it was sent, or the next free one
    channel TEXT NOT NULL REFERENCES history_channels,
    id TEXT NOT NULL,               -- the platform's
    thread TEXT NOT NULL,           -- empty at the top level. A root with replies has its own id
    document TEXT NOT NULL,         -- the last part of its document's path
    author TEXT NOT NULL,
    name TEXT NOT NULL,
    text TEXT NOT NULL,
    link TEXT NOT NULL,
    sent_at REAL NOT NULL,
    edited_at REAL NOT NULL,
    checked_at REAL NOT NULL,       -- when the platform last showed it
    revision INTEGER NOT NULL,      -- of the catalog, when it got this text
    UNIQUE (channel, id)
);
CREATE INDEX history_messages_by_thread ON history_messages (channel, thread, number);
CREATE INDEX history_messages_by_document ON history_messages (channel, document);

-- What must not be indexed when the platform shows it again. It holds no text.
CREATE TABLE history_left_out (
    key TEXT PRIMARY KEY,           -- of a message, or the hash of an erased person's id
    cause TEXT NOT NULL,            -- deleted, rejected or erased
    at REAL NOT NULL
) WITHOUT ROWID;
INSERT OR IGNORE INTO history_left_out
SELECT message, 'rejected', at FROM notes WHERE status = 'rejected' AND NOT instr(message, '#');
-- A note of a quoted message has the key `platform:channel:command#number@original`.
INSERT OR IGNORE INTO history_left_out
SELECT rtrim(command, replace(command, ':', '')) || original, 'rejected', at FROM (
    SELECT substr(message, 1, instr(message, '#') - 1) AS command,
        substr(message, instr(message, '@') + 1) AS original, at
    FROM notes WHERE status = 'rejected' AND message LIKE '%#%@%'
);

-- How far each conversation of an indexed channel has been read from its platform.
CREATE TABLE history_reads (
    channel TEXT NOT NULL,          -- with its platform: slack:C0HR
    thread TEXT NOT NULL,           -- empty for the top level
    latest REAL NOT NULL DEFAULT 0, -- when the platform last showed activity in it
    read_at REAL NOT NULL DEFAULT 0,    -- when its last whole reading began
    progress TEXT,                  -- JSON: where a reading that is under way goes on
    PRIMARY KEY (channel, thread)
) WITHOUT ROWID;

-- The messages that each answer quotes, so that the quotes can go when the messages do.
CREATE TABLE cited_messages (
    trace INTEGER NOT NULL REFERENCES traces (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    PRIMARY KEY (trace, number)
) WITHOUT ROWID;

-- For a passage of a message, the web address of that message.
ALTER TABLE passages ADD COLUMN link TEXT NOT NULL DEFAULT '';
