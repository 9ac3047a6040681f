-- Whether a post keeps to the plain form, because its platform refused the rich one.
ALTER TABLE outbox ADD COLUMN is_plain INTEGER NOT NULL DEFAULT 0;

-- What is already on its way keeps its form, so that no part of it is sent a second time.
UPDATE outbox SET is_plain = 1 WHERE NOT is_draft;
