-- The bytes of a post's files, one after another, and the size of each as a JSON array.
-- Where these are NULL, any bytes stand in `post` as base64.
ALTER TABLE outbox ADD COLUMN file_sizes TEXT;
ALTER TABLE outbox ADD COLUMN file_bytes BLOB;
