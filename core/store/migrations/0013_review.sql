-- What the review made of each message: see core/learning/mining/feedback.py.
CREATE TABLE feedback (
    turn INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    trace INTEGER NOT NULL REFERENCES traces ON DELETE CASCADE,     -- the answer that it is about
    message TEXT NOT NULL,
    person TEXT NOT NULL,
    kind TEXT NOT NULL
);
CREATE INDEX feedback_by_trace ON feedback (trace);

-- Whether a question that got no whole answer is a gap in the documents.
CREATE TABLE gap_checks (
    trace INTEGER PRIMARY KEY REFERENCES traces ON DELETE CASCADE,
    basis TEXT NOT NULL,            -- a hash of what the model was shown
    kind TEXT NOT NULL              -- empty for a gap, or settled, cannot, no_question
);

ALTER TABLE verdicts ADD COLUMN conflicts TEXT NOT NULL DEFAULT '[]';   -- JSON: pairs of citations
ALTER TABLE report_lines ADD COLUMN turns TEXT NOT NULL DEFAULT '[]';   -- JSON

-- An answer from wiki claims takes a call of the answering model, so it is not from memory.
UPDATE replies SET is_hit = 0, tokens_saved = 0
WHERE trace IN (SELECT id FROM traces WHERE route = 'wiki');
