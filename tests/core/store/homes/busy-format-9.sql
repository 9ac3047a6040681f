PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE TABLE admissions (person TEXT NOT NULL, question TEXT NOT NULL, at REAL NOT NULL);
INSERT INTO "admissions" VALUES('slack:U00000001','slack:C00000002:1798225055.387349',1.79822505554812884327e+09);
INSERT INTO "admissions" VALUES('slack:U00000001','slack:C00000002:1798225056.172677',1.79822505618808960916e+09);
INSERT INTO "admissions" VALUES('slack:U00000001','slack:C00000002:<answered>',1.7982250566814661026e+09);
CREATE TABLE answers (
    trace INTEGER PRIMARY KEY REFERENCES traces (id) ON DELETE CASCADE,
    wording TEXT NOT NULL,          -- a hash of the question without case, spacing and its last mark
    audience TEXT NOT NULL,
    paths TEXT NOT NULL,            -- the rest of its scope
    stamp TEXT NOT NULL,            -- a hash of the guidelines, cards and notes behind it
    seen TEXT NOT NULL,             -- JSON: where each document lay that went to the model
    lines TEXT NOT NULL,            -- JSON: checksums of the lines around its quotes
    citations TEXT NOT NULL,        -- JSON: where its quotes were last found
    checked INTEGER NOT NULL,       -- the last revision in which nothing newer was found
    UNIQUE (wording, audience, paths)
);
INSERT INTO "answers" VALUES(1,'fd894bb3094f44408c5328b41897a338','open','{"session":"","audience":"open","only":null,"hidden":[]}','206fa99da8f52a030c9ed35b6ed0a1fe','[[2, "leave.md", null]]','[1517400020, 2671274387]','[{"kind":"passage","path":"leave.md","page":null,"locator":"Leave","quote":"Everyone gets 25 days of leave a year.","date":"2026-12-25","label":"","evidence":{"document":2,"content":"46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md","ordinal":0,"quote":"Everyone gets 25 days of leave a year."},"claim":null,"note":null}]',1);
CREATE TABLE attachments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    message TEXT NOT NULL,
    person TEXT NOT NULL,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    added_at REAL NOT NULL,
    problem TEXT,
    passages TEXT NOT NULL,         -- JSON
    media_type TEXT,
    picture BLOB,
    UNIQUE (session, message, name, digest)
);
CREATE TABLE calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    day TEXT NOT NULL,
    budget TEXT NOT NULL,
    purpose TEXT NOT NULL,
    person TEXT NOT NULL,
    place TEXT NOT NULL,
    question TEXT NOT NULL,
    model TEXT NOT NULL,
    outcome TEXT NOT NULL DEFAULT 'unsettled',
    input_tokens INTEGER NOT NULL DEFAULT 0,   -- with those written to the cache
    cached_tokens INTEGER NOT NULL DEFAULT 0,  -- read from the cache
    output_tokens INTEGER NOT NULL DEFAULT 0,
    usd REAL NOT NULL
);
INSERT INTO "calls" VALUES(1,1.79822505671523356438e+09,'2026-12-25','answers','answer','slack:U00000001','','slack:C00000002:<answered>','claude-sonnet-5-5','end_turn',1342,0,29,0.0032165);
CREATE TABLE card_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    at REAL NOT NULL,
    status TEXT NOT NULL,
    cause TEXT NOT NULL,            -- empty when a person decided
    person TEXT NOT NULL,
    name TEXT NOT NULL
);
INSERT INTO "card_changes" VALUES(1,1,1.79822505555769371985e+09,'candidate','','slack:U00000001','Asker');
CREATE TABLE cards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'candidate',   -- or confirmed, rejected, retired
    created_at REAL NOT NULL,
    changed_at REAL NOT NULL,                   -- when it got its status
    reach TEXT NOT NULL DEFAULT '{}'            -- JSON: where it is shown and obeyed
, wording TEXT NOT NULL DEFAULT '', other INTEGER REFERENCES cards ON DELETE SET NULL, relation TEXT NOT NULL DEFAULT '', is_posted INTEGER NOT NULL DEFAULT 0);
INSERT INTO "cards" VALUES(1,'Give amounts with their currency.','candidate',1.79822505555743503572e+09,1.79822505555769371985e+09,'{"audience":"open","is_direct":false,"served":[],"restricted":[]}','7b85a00ec33e9e3cfe4adf94a185412e',NULL,'',1);
CREATE TABLE claim_terms (
    term TEXT NOT NULL,
    audience TEXT NOT NULL,
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    PRIMARY KEY (term, audience, claim)
) WITHOUT ROWID;
CREATE TABLE claims (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    concept TEXT NOT NULL,          -- the title without case and marks
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    links TEXT NOT NULL,            -- JSON: other concepts
    terms TEXT NOT NULL,
    audience TEXT NOT NULL,
    scope TEXT NOT NULL,            -- all that its writer could see
    origin TEXT NOT NULL,           -- the key of the question that it was learned from
    person TEXT NOT NULL,
    tokens INTEGER NOT NULL,        -- what that question cost
    at REAL NOT NULL
);
CREATE TABLE contents (
    hash TEXT PRIMARY KEY,
    title TEXT NOT NULL DEFAULT '',
    date TEXT,                      -- ISO date that the file states about itself
    pages INTEGER,
    problem TEXT,                   -- why all or part of its text is missing
    revision INTEGER NOT NULL,      -- of the folder, when its passages were last written
    reader TEXT NOT NULL DEFAULT '',            -- the version and the options that read it
    passage_count INTEGER NOT NULL DEFAULT 0,
    scans INTEGER NOT NULL DEFAULT 0,           -- pages that wait for OCR
    credential TEXT,                            -- why only a `!` line lets it in
    sketch TEXT NOT NULL DEFAULT ''             -- recognises it after an edit
) WITHOUT ROWID;
INSERT INTO "contents" VALUES('46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md','Leave',NULL,NULL,NULL,1,'1-714c146b',1,0,NULL,'a6dc891 5dbc1198 75732b2d a94cef2d d3babf50 f4de54e1 f4f17ec4');
INSERT INTO "contents" VALUES('94c189680690f3041a282b722d18fe7b4a9a10480c1112e612f15d320c177ac7.md','Travel',NULL,NULL,NULL,1,'1-714c146b',1,0,NULL,'ed73dd7 36c577fb 479af541 5b9d3eb7 ac6976b1 af8cad59 e1c9439f e85c9009');
INSERT INTO "contents" VALUES('ceec3ffb2aa2742f17c47f34b0e31634cf199929086bd4b384ab2c17c428f85a.md','Pay',NULL,NULL,NULL,1,'1-714c146b',1,0,NULL,'23a1c741 4b4b155a 62da5171 d4137b55 ebb99d7a');
CREATE TABLE departure_marks (
    mark TEXT NOT NULL,
    document INTEGER NOT NULL REFERENCES departures ON DELETE CASCADE,
    PRIMARY KEY (mark, document)
) WITHOUT ROWID;
CREATE TABLE departures (
    document INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    content TEXT NOT NULL,
    kept_under TEXT,
    revision INTEGER NOT NULL,
    noted_at REAL NOT NULL
);
CREATE TABLE disagreements (
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    other INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    PRIMARY KEY (claim, other)
) WITHOUT ROWID;
CREATE TABLE document_changes (
    tick INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL
);
INSERT INTO "document_changes" VALUES(4,3);
INSERT INTO "document_changes" VALUES(5,2);
INSERT INTO "document_changes" VALUES(6,1);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- follows the file through edits and renames
    path TEXT NOT NULL UNIQUE,
    content TEXT NOT NULL REFERENCES contents (hash),
    size INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    changed_ns INTEGER NOT NULL DEFAULT 0,  -- 0 until the file is known to have settled
    kept_under TEXT,                -- the restricted path that it left, until it is released
    revision INTEGER NOT NULL       -- of the folder, when it got this content
);
INSERT INTO "documents" VALUES(1,'travel.md','94c189680690f3041a282b722d18fe7b4a9a10480c1112e612f15d320c177ac7.md',55,1798225046432940347,1798225046432940347,NULL,1);
INSERT INTO "documents" VALUES(2,'leave.md','46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md',48,1798225046432822445,1798225046432822445,NULL,1);
INSERT INTO "documents" VALUES(3,'hr/pay.md','ceec3ffb2aa2742f17c47f34b0e31634cf199929086bd4b384ab2c17c428f85a.md',38,1798225046433072284,1798225046433072284,NULL,1);
CREATE TABLE fills (trace INTEGER PRIMARY KEY REFERENCES traces ON DELETE CASCADE);
CREATE TABLE held_back (
    path TEXT PRIMARY KEY,
    cause TEXT NOT NULL,
    content TEXT NOT NULL,          -- empty if its name was enough, and it was never opened
    reader TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    changed_ns INTEGER NOT NULL,
    kept_under TEXT
) WITHOUT ROWID;
CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    platform TEXT NOT NULL,
    lane TEXT NOT NULL,             -- the events of one lane are handled in order
    happened_at REAL NOT NULL,
    received_at REAL NOT NULL,
    event TEXT,                     -- NULL once handled: the key alone turns a redelivery away
    attempts INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "inbox" VALUES(1,'slack:C00000002:1798225055.387349','slack','slack:C00000002:1798225055.387349',1.79822505538734889033e+09,1.79822505547482132913e+09,NULL,1);
INSERT INTO "inbox" VALUES(3,'slack:C00000002:1798225056.172677','slack','slack:C00000002:1798225056.172677',1.79822505617267704007e+09,1.79822505617363381392e+09,NULL,1);
INSERT INTO "inbox" VALUES(5,'slack:C00000002:<answered>','slack','slack:C00000002:<answered>',1.7982250566685841083e+09,1.79822505666954255104e+09,NULL,1);
INSERT INTO "inbox" VALUES(7,'slack:C00000002:<waiting>','slack','slack:C00000002:<waiting>',1.79822505692681097982e+09,1.798225056948037386e+09,'{"address":{"platform":"slack","channel":"C00000002","thread":"<waiting>"},"id":"<waiting>","author":"slack:U00000001","text":"Are hotels refunded?","sent_at":<waiting>,"mentions_bot":true,"mentions_others":false,"direct":false,"uploads":[],"slash":false,"outside":false,"from_bot":false,"kind":"message"}',0);
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    payload TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at REAL NOT NULL DEFAULT 0
);
INSERT INTO "jobs" VALUES(2,'wiki','{"trace": 1, "is_for_all": false}',0,0.0);
CREATE TABLE mined (
    trace INTEGER NOT NULL REFERENCES traces ON DELETE CASCADE,
    mark TEXT NOT NULL,             -- the key of a message, or the kind of a signal that has none
    PRIMARY KEY (trace, mark)
) WITHOUT ROWID;
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message TEXT NOT NULL UNIQUE,
    text TEXT NOT NULL,
    terms TEXT NOT NULL,
    person TEXT NOT NULL,
    name TEXT NOT NULL,
    trace INTEGER,                  -- the question that it repeats, if it is an owner's answer
    asker TEXT,
    audience TEXT NOT NULL,
    scope TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'waiting',     -- or accepted, rejected
    at REAL NOT NULL
);
INSERT INTO "notes" VALUES(1,'slack:C00000002:1798225056.172677','The office is closed on Fridays.','close friday offic','slack:U00000001','Asker',NULL,NULL,'open','{"session":"","audience":"open","only":null,"hidden":[]}','waiting',1.79822505618908905981e+09);
CREATE TABLE observations (
    card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    session TEXT,
    person TEXT,
    trace INTEGER REFERENCES traces ON DELETE SET NULL,
    signal TEXT NOT NULL,
    at REAL NOT NULL,
    UNIQUE (card, session)
);
INSERT INTO "observations" VALUES(1,'proposal:slack:U00000001','slack:U00000001',NULL,'proposal',1.79822505555867218976e+09);
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    platform TEXT NOT NULL,
    channel TEXT NOT NULL,
    thread TEXT,
    person TEXT NOT NULL,           -- whom it answers
    post TEXT NOT NULL,
    remark TEXT NOT NULL DEFAULT '',
    is_draft INTEGER NOT NULL,
    version INTEGER NOT NULL DEFAULT 1,
    delivered INTEGER NOT NULL DEFAULT 0,   -- the last version that was shown, or refused
    is_whole INTEGER NOT NULL DEFAULT 0,    -- a version that is no draft has been shown
    sending_since REAL,             -- a message may have arrived whose id is not recorded
    fresh_starts INTEGER NOT NULL DEFAULT 0,  -- how often its draft was lost
    failures INTEGER NOT NULL DEFAULT 0,
    due_at REAL NOT NULL DEFAULT 0,
    created_at REAL NOT NULL
);
INSERT INTO "outbox" VALUES(1,'reply:slack:C00000002:1798225055.387349','slack','C00000002','1798225055.387349','slack:U00000001','[{"text":"That is card 1. It goes into the next review''s post, and applies once an approver accepts it.","buttons":[],"reactions":[],"file":null,"ping":null}]','',0,1,1,1,NULL,0,0,0.0,1.79822505556389164926e+09);
INSERT INTO "outbox" VALUES(2,'review:1798225055.594:slack:<ops>','slack','<ops>',NULL,'review','[{"text":"Weekly review, 18 Dec to 25 Dec 2026: a quiet week, with no questions.\n","buttons":[],"reactions":[],"file":null,"ping":null}]','',0,1,1,1,NULL,0,0,0.0,1.79822505577354717258e+09);
INSERT INTO "outbox" VALUES(3,'card:1:1:slack:<ops>','slack','<ops>',NULL,'','[{"text":"**Card 1**\n\n> Give amounts with their currency.\n\nProposed by hand.\n\nAn approver can confirm it with ✅ or reject it with ❌.\n\n*No preview: there is no question behind it.*","buttons":[],"reactions":["approve","reject"],"file":null,"ping":null}]','',0,1,1,1,NULL,0,0,0.0,1.7982250557741539478e+09);
INSERT INTO "outbox" VALUES(4,'note:1:slack:C00000002:1798225056.172677','slack','C00000002','1798225056.172677','slack:U00000001','[{"text":"**Note 1** from Asker:\n\n> The office is closed on Fridays.\n\nAn approver can keep this with ✅ or turn it down with ❌.","buttons":[],"reactions":["approve","reject"],"file":null,"ping":null}]','',0,1,1,1,NULL,0,0,0.0,1.79822505619644880297e+09);
INSERT INTO "outbox" VALUES(5,'note:1:slack:<ops>','slack','<ops>',NULL,'slack:U00000001','[{"text":"**Note 1** from Asker:\n\n> The office is closed on Fridays.\n\nAn approver can keep this with ✅ or turn it down with ❌.","buttons":[],"reactions":["approve","reject"],"file":null,"ping":null}]','',0,1,1,1,NULL,0,0,0.0,1.79822505619736957554e+09);
INSERT INTO "outbox" VALUES(6,'note:1:slack:D00000004','slack','D00000004',NULL,'slack:U00000001','[{"text":"**Note 1** from Asker:\n\n> The office is closed on Fridays.\n\nAn approver can keep this with ✅ or turn it down with ❌.","buttons":[],"reactions":["approve","reject"],"file":null,"ping":null}]','',0,1,1,1,NULL,0,0,0.0,1.79822505619785857206e+09);
INSERT INTO "outbox" VALUES(7,'reply:slack:C00000002:1798225056.172677','slack','C00000002','1798225056.172677','slack:U00000001','[{"text":"I have sent note 1 to the approvers, and will cite it once one accepts.","buttons":[],"reactions":[],"file":null,"ping":null}]','',0,1,1,1,NULL,0,0,0.0,1.79822505620032477378e+09);
INSERT INTO "outbox" VALUES(8,'reply:slack:C00000002:<answered>','slack','C00000002','<answered>','slack:U00000001','[{"text":"Everyone gets 25 days of leave a year. [1]\n\n**Sources**  \n\\[1\\] leave.md, Leave (2026-12-25)","buttons":["up","down","source"],"reactions":[],"file":null,"ping":null}]','',0,1,0,0,1.79822505687436795234e+09,0,1,1.79822505713209104534e+09,1.79822505686553835873e+09);
CREATE TABLE parts (
    post INTEGER NOT NULL REFERENCES outbox (id) ON DELETE CASCADE,
    ordinal INTEGER NOT NULL,
    message TEXT NOT NULL,
    shown TEXT NOT NULL,            -- a hash of what it shows, or empty if that is not known
    PRIMARY KEY (post, ordinal)
) WITHOUT ROWID;
INSERT INTO "parts" VALUES(1,0,'1798225055.574241','62fdb6d7df5202c7');
INSERT INTO "parts" VALUES(2,0,'1798225056.122936','a095d708fbfd32cd');
INSERT INTO "parts" VALUES(3,0,'<card>','07dba4573ae9f676');
INSERT INTO "parts" VALUES(4,0,'1798225056.211657','759f392b71316bf5');
INSERT INTO "parts" VALUES(5,0,'<note>','759f392b71316bf5');
INSERT INTO "parts" VALUES(6,0,'1798225056.626698','759f392b71316bf5');
INSERT INTO "parts" VALUES(7,0,'1798225056.243308','d8c4714f014d91c5');
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so an index cannot name the wrong text
    content TEXT NOT NULL REFERENCES contents (hash) ON DELETE CASCADE,
    ordinal INTEGER NOT NULL,
    page INTEGER,
    locator TEXT NOT NULL,
    headings TEXT NOT NULL,         -- one a line, outermost first
    text TEXT NOT NULL
);
INSERT INTO "passages" VALUES(1,'94c189680690f3041a282b722d18fe7b4a9a10480c1112e612f15d320c177ac7.md',0,NULL,'Travel','Travel','Travel
Hotels are refunded up to 140 euros a night.');
INSERT INTO "passages" VALUES(2,'46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md',0,NULL,'Leave','Leave','Leave
Everyone gets 25 days of leave a year.');
INSERT INTO "passages" VALUES(3,'ceec3ffb2aa2742f17c47f34b0e31634cf199929086bd4b384ab2c17c428f85a.md',0,NULL,'Pay','Pay','Pay
The bonus pool is 90210 euros.');
CREATE TABLE previews (
    card INTEGER PRIMARY KEY REFERENCES cards ON DELETE CASCADE,
    trace INTEGER NOT NULL,         -- outlives its trace until the card's posts have been edited
    answer TEXT NOT NULL
);
CREATE TABLE quotes (
    id INTEGER PRIMARY KEY,
    claim INTEGER REFERENCES claims ON DELETE CASCADE,
    reply INTEGER REFERENCES replies ON DELETE CASCADE,
    document INTEGER NOT NULL,
    content TEXT NOT NULL,
    ordinal INTEGER NOT NULL,
    quote TEXT NOT NULL,
    reading TEXT NOT NULL,          -- the content and revision in which it was last looked for
    is_lost INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "quotes" VALUES(1,NULL,1,2,'46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md',0,'Everyone gets 25 days of leave a year.','46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md:1',0);
CREATE TABLE removals (message TEXT PRIMARY KEY, reply TEXT NOT NULL, at REAL NOT NULL);
CREATE TABLE replies (
    trace INTEGER PRIMARY KEY REFERENCES traces (id) ON DELETE CASCADE,
    origin TEXT NOT NULL,           -- the key of the question that it was first written for
    is_hit INTEGER,                 -- NULL for small talk
    tokens_saved INTEGER NOT NULL,
    is_dropped INTEGER NOT NULL DEFAULT 0,      -- taken out of memory, so never to be filed
    standing TEXT NOT NULL DEFAULT '',          -- or outdated, forgotten, retracted
    remarked TEXT NOT NULL DEFAULT '',          -- the standing that its post shows
    remarked_at REAL
);
INSERT INTO "replies" VALUES(1,'slack:C00000002:<answered>',0,0,0,'','',NULL);
CREATE TABLE report_lines (
    file TEXT NOT NULL,
    line TEXT NOT NULL,             -- a hash
    traces TEXT NOT NULL,           -- JSON
    documents TEXT NOT NULL,        -- JSON
    PRIMARY KEY (file, line)
) WITHOUT ROWID;
CREATE TABLE restricted_bytes (digest TEXT PRIMARY KEY, under TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE saved (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,             -- of its file
    written TEXT NOT NULL DEFAULT '',           -- a hash of what that file shows, and where
    question TEXT NOT NULL,
    terms TEXT NOT NULL,
    answer TEXT NOT NULL,
    seen TEXT NOT NULL,
    person TEXT NOT NULL,
    asker TEXT NOT NULL,
    audience TEXT NOT NULL,
    scope TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE TABLE scanned_pages (
    content TEXT NOT NULL REFERENCES contents (hash) ON DELETE CASCADE,
    page INTEGER NOT NULL,
    words TEXT NOT NULL,            -- JSON: phrases of [text, x0, y0, x1, y1, height]
    PRIMARY KEY (content, page)
);
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    platform TEXT NOT NULL,
    channel TEXT NOT NULL,
    thread TEXT,
    is_direct INTEGER NOT NULL,
    asker TEXT,                     -- who may follow up without a mention
    active_at REAL NOT NULL
) WITHOUT ROWID;
INSERT INTO "sessions" VALUES('slack:C00000002:1798225055.387349','slack','C00000002','1798225055.387349',0,'slack:U00000001',1.79822505554175448424e+09);
INSERT INTO "sessions" VALUES('slack:C00000002:1798225056.172677','slack','C00000002','1798225056.172677',0,'slack:U00000001',1.79822505618180942532e+09);
INSERT INTO "sessions" VALUES('slack:C00000002:<answered>','slack','C00000002','<answered>',0,'slack:U00000001',1.79822505667989110942e+09);
CREATE TABLE sightings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    reach TEXT NOT NULL,
    session TEXT NOT NULL,
    person TEXT NOT NULL,
    trace INTEGER NOT NULL REFERENCES traces ON DELETE CASCADE,
    signal TEXT NOT NULL
);
CREATE TABLE source_views (name TEXT PRIMARY KEY, reading TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "source_views" VALUES('hr/pay.md.md','ceec3ffb2aa2742f17c47f34b0e31634cf199929086bd4b384ab2c17c428f85a.md:1');
CREATE TABLE spend (
    day TEXT NOT NULL,
    budget TEXT NOT NULL,
    place TEXT NOT NULL,
    usd REAL NOT NULL,
    PRIMARY KEY (day, budget, place)
) WITHOUT ROWID;
INSERT INTO "spend" VALUES('2026-12-25','answers','',0.0032165);
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "state" VALUES('catch_up.slack','{"first": 1798225047.3848755, "heard": 1798225047.4094043}');
INSERT INTO "state" VALUES('folder.checked_at','1798225055.7305076');
INSERT INTO "state" VALUES('folder.identity','[65024, 2154534]');
INSERT INTO "state" VALUES('folder.revision','1');
INSERT INTO "state" VALUES('health.written','1798225052.379864');
INSERT INTO "state" VALUES('heartbeat','{"at": 1798225047.5589912, "pid": 13214, "platforms": {"slack": "connected"}}');
INSERT INTO "state" VALUES('memory.views','{"outputs": "c6069db40c852c4f2f2ded9528b458fa", "wiki.md": "c6069db40c852c4f2f2ded9528b458fa", "index.md": "e4c3b31fa7404834a97e2c1ca9ea67f5", "queries.md": "5fd6c8f1ce24dd8e3eecab4438bf1646", "sources": ""}');
INSERT INTO "state" VALUES('review.insights','"\n### Weekly review, 18 Dec to 25 Dec 2026\n\nWeekly review, 18 Dec to 25 Dec 2026: a quiet week, with no questions.\n"');
INSERT INTO "state" VALUES('review.scheduled','{"at": 1798225055.4498222, "has_run": false}');
INSERT INTO "state" VALUES('search.words.stamps','["1 c501308c615eb661"]');
CREATE TABLE summaries (
    content TEXT PRIMARY KEY REFERENCES contents (hash) ON DELETE CASCADE,
    text TEXT NOT NULL              -- empty if the model gave none
) WITHOUT ROWID;
CREATE TABLE ticks (name TEXT PRIMARY KEY, count INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
INSERT INTO "ticks" VALUES('claims',0);
INSERT INTO "ticks" VALUES('questions',1);
INSERT INTO "ticks" VALUES('saved',0);
INSERT INTO "ticks" VALUES('summaries',0);
INSERT INTO "ticks" VALUES('votes',0);
CREATE TABLE topics (
    trace INTEGER PRIMARY KEY REFERENCES traces ON DELETE CASCADE,
    name TEXT NOT NULL              -- empty if the model gave none
);
CREATE TABLE traces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    message TEXT NOT NULL UNIQUE,   -- the key of the question
    session TEXT NOT NULL,
    audience TEXT NOT NULL,
    scope TEXT NOT NULL,
    person TEXT NOT NULL,
    question TEXT NOT NULL,
    route TEXT NOT NULL,
    answer TEXT NOT NULL            -- JSON, with its citations and how it came about
);
INSERT INTO "traces" VALUES(1,1.79822505686581897736e+09,'slack:C00000002:<answered>','slack:C00000002:<answered>','open','{"session":"slack:C00000002:<answered>","audience":"open","only":null,"hidden":[]}','slack:U00000001','How many days of leave does everyone get?','sources','{"text":"Everyone gets 25 days of leave a year. [1]","route":"sources","citations":[{"kind":"passage","path":"leave.md","page":null,"locator":"Leave","quote":"Everyone gets 25 days of leave a year.","date":"2026-12-25","label":"","evidence":{"document":2,"content":"46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md","ordinal":0,"quote":"Everyone gets 25 days of leave a year."},"claim":null,"note":null}],"trace":{"revision":1,"searches":[{"text":"How many days of leave does everyone get?","within":[]}],"files_read":[],"documents_seen":[2],"depends_on":[],"model_calls":1,"tool_calls":0,"tokens":{"input":1342,"cached":0,"output":29},"cost_usd":0.0032165,"seconds":0.1822461149999981,"failed_checks":[],"flawed":false,"small_talk":false},"remembered_from":null}');
CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session TEXT NOT NULL,
    role TEXT NOT NULL,
    text TEXT NOT NULL,
    speaker TEXT NOT NULL,          -- for the bot's turn, whom it answers
    name TEXT NOT NULL,
    message TEXT NOT NULL,
    said_at REAL NOT NULL,
    addressed INTEGER NOT NULL,
    trace INTEGER
);
INSERT INTO "turns" VALUES(1,'slack:C00000002:<answered>','user','How many days of leave does everyone get?','slack:U00000001','Asker','slack:C00000002:<answered>',1.79822505687070059773e+09,1,NULL);
INSERT INTO "turns" VALUES(2,'slack:C00000002:<answered>','assistant','Everyone gets 25 days of leave a year. [1]','slack:U00000001','','reply:slack:C00000002:<answered>',1.79822505687122559544e+09,1,1);
CREATE TABLE verdicts (
    trace INTEGER PRIMARY KEY REFERENCES traces ON DELETE CASCADE,
    origin TEXT NOT NULL UNIQUE,    -- the key of the question that the answer was first written for
    verdict TEXT NOT NULL,          -- empty if the model gave none
    reason TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE TABLE votes (
    trace INTEGER NOT NULL REFERENCES traces (id) ON DELETE CASCADE,
    person TEXT NOT NULL,
    is_up INTEGER NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (trace, person, is_up)
) WITHOUT ROWID;
CREATE TABLE word_backlog (id INTEGER PRIMARY KEY AUTOINCREMENT, content TEXT NOT NULL);
CREATE INDEX jobs_by_kind ON jobs (kind, id);
CREATE INDEX contents_with_scans ON contents (scans) WHERE scans > 0;
CREATE INDEX contents_by_revision ON contents (revision);
CREATE INDEX documents_by_content ON documents (content);
CREATE UNIQUE INDEX passages_in_order ON passages (content, ordinal);
CREATE INDEX departure_marks_by_document ON departure_marks (document);
CREATE INDEX document_changes_by_document ON document_changes (document);
CREATE TRIGGER document_changes_kept_short AFTER INSERT ON document_changes
BEGIN DELETE FROM document_changes WHERE document = new.document AND tick < new.tick; END;
CREATE TRIGGER content_added AFTER INSERT ON contents
BEGIN INSERT INTO word_backlog (content) VALUES (new.hash); END;
CREATE TRIGGER content_removed AFTER DELETE ON contents
BEGIN INSERT INTO word_backlog (content) VALUES (old.hash); END;
CREATE TRIGGER content_changed AFTER UPDATE OF revision, title, date, pages, problem ON contents
BEGIN
    INSERT INTO word_backlog (content) VALUES (new.hash);
    INSERT INTO document_changes (document) SELECT id FROM documents WHERE content = new.hash;
END;
CREATE TRIGGER document_added AFTER INSERT ON documents
BEGIN INSERT INTO document_changes (document) VALUES (new.id); END;
CREATE TRIGGER document_removed AFTER DELETE ON documents
BEGIN INSERT INTO document_changes (document) VALUES (old.id); END;
CREATE TRIGGER document_changed
AFTER UPDATE OF path, content, modified_ns, kept_under, revision ON documents
BEGIN INSERT INTO document_changes (document) VALUES (new.id); END;
CREATE INDEX calls_by_day ON calls (day);
CREATE TRIGGER call_reserved AFTER INSERT ON calls BEGIN
    INSERT INTO spend VALUES (new.day, new.budget, new.place, new.usd)
    ON CONFLICT DO UPDATE SET usd = usd + new.usd;
END;
CREATE TRIGGER call_settled AFTER UPDATE OF usd ON calls BEGIN
    UPDATE spend SET usd = usd - old.usd + new.usd
    WHERE day = new.day AND budget = new.budget AND place = new.place;
END;
CREATE INDEX admissions_by_person ON admissions (person);
CREATE INDEX admissions_by_time ON admissions (at);
CREATE INDEX inbox_waiting ON inbox (lane, happened_at, id) WHERE event IS NOT NULL;
CREATE INDEX inbox_by_age ON inbox (received_at);
CREATE INDEX outbox_waiting ON outbox (platform, channel, id) WHERE delivered < version;
CREATE INDEX outbox_undecided ON outbox (platform, id)
    WHERE json_extract(post, '$[0].reactions') != '[]';
CREATE INDEX outbox_by_age ON outbox (created_at);
CREATE INDEX parts_by_message ON parts (message);
CREATE TRIGGER part_recorded AFTER INSERT ON parts
BEGIN UPDATE outbox SET sending_since = NULL WHERE id = new.post; END;
CREATE INDEX sessions_by_activity ON sessions (active_at);
CREATE INDEX turns_by_session ON turns (session, id);
CREATE INDEX turns_by_age ON turns (said_at);
CREATE UNIQUE INDEX turns_by_message ON turns (message, session);
CREATE INDEX traces_by_time ON traces (at);
CREATE INDEX traces_by_session ON traces (session, id);
CREATE INDEX cards_by_status ON cards (status, changed_at);
CREATE INDEX replies_by_origin ON replies (origin);
CREATE INDEX replies_to_remark ON replies (trace) WHERE standing != remarked;
CREATE INDEX replies_by_remark ON replies (remarked_at) WHERE remarked_at IS NOT NULL;
CREATE VIEW disliked AS
SELECT origin FROM votes CROSS JOIN replies USING (trace) WHERE NOT is_up;
CREATE INDEX votes_down ON votes (trace) WHERE NOT is_up;
CREATE INDEX claims_by_concept ON claims (concept);
CREATE INDEX claims_by_origin ON claims (origin);
CREATE INDEX claim_terms_by_claim ON claim_terms (claim);
CREATE INDEX disagreements_by_other ON disagreements (other);
CREATE INDEX quotes_by_claim ON quotes (claim) WHERE claim IS NOT NULL;
CREATE INDEX quotes_by_reply ON quotes (reply) WHERE reply IS NOT NULL;
CREATE INDEX notes_by_audience ON notes (status, audience);
CREATE TRIGGER saved_discarded AFTER DELETE ON saved
BEGIN INSERT INTO jobs (kind, payload) VALUES ('discard', json_quote(old.name)); END;
CREATE TRIGGER claim_added AFTER INSERT ON claims
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'claims'; END;
CREATE TRIGGER claim_removed AFTER DELETE ON claims
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'claims'; END;
CREATE TRIGGER disagreement_added AFTER INSERT ON disagreements
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'claims'; END;
CREATE TRIGGER summary_added AFTER INSERT ON summaries
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'summaries'; END;
CREATE TRIGGER question_added AFTER INSERT ON traces
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'questions'; END;
CREATE TRIGGER question_changed AFTER UPDATE ON traces
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'questions'; END;
CREATE TRIGGER question_removed AFTER DELETE ON traces
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'questions'; END;
CREATE TRIGGER saved_added AFTER INSERT ON saved
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'saved'; END;
CREATE TRIGGER saved_removed AFTER DELETE ON saved
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'saved'; END;
CREATE TRIGGER note_removed AFTER DELETE ON notes
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'saved'; END;
CREATE TRIGGER vote_added AFTER INSERT ON votes
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'votes'; END;
CREATE TRIGGER vote_removed AFTER DELETE ON votes
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'votes'; END;
CREATE INDEX cards_by_wording ON cards (wording);
CREATE INDEX card_changes_by_card ON card_changes (card, id);
CREATE INDEX observations_by_trace ON observations (trace);
CREATE TRIGGER question_deleted AFTER UPDATE OF question ON traces WHEN new.question = '' BEGIN
    DELETE FROM topics WHERE trace = new.id;
    DELETE FROM sightings WHERE trace = new.id;
    UPDATE verdicts SET reason = '' WHERE trace = new.id;
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('document_changes',6);
INSERT INTO "sqlite_sequence" VALUES('word_backlog',3);
INSERT INTO "sqlite_sequence" VALUES('passages',3);
INSERT INTO "sqlite_sequence" VALUES('documents',3);
INSERT INTO "sqlite_sequence" VALUES('jobs',2);
INSERT INTO "sqlite_sequence" VALUES('inbox',7);
INSERT INTO "sqlite_sequence" VALUES('cards',1);
INSERT INTO "sqlite_sequence" VALUES('card_changes',1);
INSERT INTO "sqlite_sequence" VALUES('outbox',8);
INSERT INTO "sqlite_sequence" VALUES('notes',1);
INSERT INTO "sqlite_sequence" VALUES('calls',1);
INSERT INTO "sqlite_sequence" VALUES('traces',1);
INSERT INTO "sqlite_sequence" VALUES('turns',2);
COMMIT;
PRAGMA user_version = 9;
