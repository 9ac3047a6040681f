-- A model's line on a picture in an Office file. It outlives changes to the readers.
CREATE TABLE picture_descriptions (
    content TEXT NOT NULL REFERENCES contents (hash) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,             -- empty for a picture that only decorates
    PRIMARY KEY (content, number)
) WITHOUT ROWID;

-- The descriptions of the pictures that a passage marks. They are indexed, and never quoted.
ALTER TABLE passages ADD COLUMN description TEXT;
CREATE INDEX passages_undescribed ON passages (content)
WHERE description IS NULL AND instr(text, '⟦picture ');

-- An attached file, kept only if it has pages or pictures to look at.
CREATE TABLE attachment_files (
    attachment INTEGER PRIMARY KEY REFERENCES attachments ON DELETE CASCADE,
    data BLOB NOT NULL
);
