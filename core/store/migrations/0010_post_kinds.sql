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

-- Whether a card was retired only for having waited too long. Format 9 says so only in words.
ALTER TABLE card_changes ADD COLUMN is_expiry INTEGER NOT NULL DEFAULT 0;
UPDATE card_changes SET is_expiry = 1
WHERE cause = 'nobody decided on it, and it was not observed again';

-- The Markdown that shows a preview at the end of its card's posts, so that it can be taken off
-- again. Format 9 holds it only in those posts, and it stays empty here if none shows it.
ALTER TABLE previews ADD COLUMN text TEXT NOT NULL DEFAULT '';
UPDATE previews SET text = coalesce((
    SELECT substr(posted, instr(posted, char(10, 10) || '**Preview**') + 2)
    FROM (
        SELECT id, json_extract(post, '$[0].text') AS posted FROM outbox
        WHERE kind = 'card' AND subject = CAST(previews.card AS TEXT)
    )
    WHERE instr(posted, char(10, 10) || '**Preview**') ORDER BY id DESC
), '');
