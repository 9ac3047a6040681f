-- The web address of the message that a note was worded from, if it was.
ALTER TABLE notes ADD COLUMN link TEXT NOT NULL DEFAULT '';
-- 0 for a note that is not approved, or was before this was recorded.
ALTER TABLE notes ADD COLUMN approved_at REAL NOT NULL DEFAULT 0;

-- Questions that may yet get a late answer. Those from before this table never do.
CREATE TABLE open_questions (
    trace INTEGER PRIMARY KEY REFERENCES traces (id) ON DELETE CASCADE,
    is_open INTEGER NOT NULL DEFAULT 1,
    basis TEXT NOT NULL DEFAULT '',     -- a hash of the state of folder and notes at its last check
    seen TEXT NOT NULL DEFAULT '[]',    -- hashes of the new texts that did not settle it
    due_at REAL NOT NULL DEFAULT 0,
    tries INTEGER NOT NULL DEFAULT 0,   -- how often the answering model has tried it again
    tried_at REAL NOT NULL DEFAULT 0
);
