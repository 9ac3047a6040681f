-- What a post is for, and what it is about: see core/chat/sending/post_keys.py.
ALTER TABLE outbox ADD COLUMN kind TEXT NOT NULL DEFAULT '';
ALTER TABLE outbox ADD COLUMN subject TEXT NOT NULL DEFAULT '';

-- Format 9 holds both only inside the key, as in `card:12:3:slack:C0OPS`.
UPDATE outbox SET
    kind = substr(key, 1, instr(key, ':') - 1),
    subject = substr(key, instr(key, ':') + 1);
UPDATE outbox SET subject = substr(subject, 1, instr(subject, ':') - 1)
WHERE kind IN ('source', 'note', 'card', 'review', 'kept', 'alert');
UPDATE outbox SET subject = substr(subject, length(rtrim(subject, '0123456789')) + 1)
WHERE kind = 'owner';
UPDATE outbox SET person = '' WHERE kind = 'review';

CREATE INDEX outbox_by_subject ON outbox (kind, subject);
