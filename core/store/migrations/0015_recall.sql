-- What a cached answer is found by when a question is put in other words: each keyword of its
-- question, and '#' with the id of each document that it quotes.
CREATE TABLE answer_keys (
    key TEXT NOT NULL,
    audience TEXT NOT NULL,
    answer INTEGER NOT NULL REFERENCES answers ON DELETE CASCADE,
    PRIMARY KEY (key, audience, answer)
) WITHOUT ROWID;
CREATE INDEX answer_keys_by_answer ON answer_keys (answer);
INSERT OR IGNORE INTO answer_keys
SELECT '#' || json_extract(c.value, '$.evidence.document'), a.audience, a.trace
FROM answers a, json_each(a.citations) c
WHERE json_extract(c.value, '$.evidence.document') IS NOT NULL;

-- Whether a note or a rule that came or went after a cached answer bears on it.
CREATE TABLE bearings (
    answer INTEGER NOT NULL REFERENCES answers ON DELETE CASCADE,
    change TEXT NOT NULL,           -- a note's id or a rule's hash, with what became of it
    bears INTEGER NOT NULL,
    PRIMARY KEY (answer, change)
) WITHOUT ROWID;

-- The reworded answers in whose place someone asked for a fresh one.
CREATE TABLE declined (trace INTEGER PRIMARY KEY REFERENCES replies ON DELETE CASCADE);

-- The approved notes that were compared with the wiki, and the claims that each corrects.
CREATE TABLE checked_notes (note INTEGER PRIMARY KEY REFERENCES notes ON DELETE CASCADE);
CREATE TABLE corrections (
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    PRIMARY KEY (claim, note)
) WITHOUT ROWID;
CREATE INDEX corrections_by_note ON corrections (note);
CREATE TRIGGER correction_added AFTER INSERT ON corrections
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'claims'; END;
CREATE TRIGGER correction_removed AFTER DELETE ON corrections
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'claims'; END;
