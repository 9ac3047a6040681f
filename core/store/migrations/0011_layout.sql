-- The pages whose layout is in doubt, and what the second pass saw on each. That outlives changes
-- to the readers, and goes with its content.
CREATE TABLE page_layouts (
    content TEXT NOT NULL REFERENCES contents (hash) ON DELETE CASCADE,
    page INTEGER NOT NULL,
    regions TEXT,                       -- JSON: boxes and grids, no text. NULL until it is analysed
    is_waiting INTEGER NOT NULL DEFAULT 1,  -- its passages are still those of the fast pass
    wanted_at REAL,                     -- when a question last needed it
    PRIMARY KEY (content, page)
);
CREATE INDEX page_layouts_waiting ON page_layouts (wanted_at, content) WHERE is_waiting;

-- JSON: the number that is printed on each page, by the page's position.
ALTER TABLE contents ADD COLUMN printed_numbers TEXT NOT NULL DEFAULT '{}';
-- Whether `date` stands in the text. Otherwise it comes from the file's properties.
ALTER TABLE contents ADD COLUMN date_is_stated INTEGER NOT NULL DEFAULT 0;
-- Whether its page waits for the second pass.
ALTER TABLE passages ADD COLUMN is_provisional INTEGER NOT NULL DEFAULT 0;
