PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE TABLE admissions (person TEXT NOT NULL, question TEXT NOT NULL, at REAL NOT NULL);
CREATE TABLE answer_keys (
    key TEXT NOT NULL,
    audience TEXT NOT NULL,
    answer INTEGER NOT NULL REFERENCES answers ON DELETE CASCADE,
    PRIMARY KEY (key, audience, answer)
) WITHOUT ROWID;
INSERT INTO "answer_keys" VALUES('#2','open',1);
INSERT INTO "answer_keys" VALUES('day','open',1);
INSERT INTO "answer_keys" VALUES('everyon','open',1);
INSERT INTO "answer_keys" VALUES('get','open',1);
INSERT INTO "answer_keys" VALUES('leav','open',1);
INSERT INTO "answer_keys" VALUES('mani','open',1);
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
INSERT INTO "answers" VALUES(1,'fd894bb3094f44408c5328b41897a338','open','{"session":"","audience":"open","only":null,"hidden":[]}','{"whole":"ff4d8f70d628c8586524fd329f285e77","guidelines":"253bc61a06d65f9186d9093403000cc1","rules":["8d9128aab5a346a5cc4376bdc2a0f642"],"notes":[]}','[[2, "leave.md", null]]','[1517400020, 2671274387]','[{"kind":"passage","path":"leave.md","page":null,"locator":"Leave","quote":"Everyone gets 25 days of leave a year.","date":"2026-12-31","label":"","evidence":{"document":2,"content":"46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md","ordinal":0,"quote":"Everyone gets 25 days of leave a year."},"claim":null,"note":null,"date_is_stated":false,"picture":null,"attachment":null,"change":null,"document":null,"is_joined":false,"printed_page":"","author":"","channel":"","link":""}]',1);
CREATE TABLE attachment_files (
    attachment INTEGER PRIMARY KEY REFERENCES attachments ON DELETE CASCADE,
    data BLOB NOT NULL
);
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
CREATE TABLE bearings (
    answer INTEGER NOT NULL REFERENCES answers ON DELETE CASCADE,
    change TEXT NOT NULL,           -- a note's id or a rule's hash, with what became of it
    bears INTEGER NOT NULL,
    PRIMARY KEY (answer, change)
) WITHOUT ROWID;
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
INSERT INTO "calls" VALUES(1,1.79870968317040610309e+09,'2026-12-31','answers','answer','terminal:operator','','terminal:80977bcb195e4ea7bf8c66a945dee7c2','claude-sonnet-5-5','end_turn',3676,0,29,0.0094645);
INSERT INTO "calls" VALUES(2,1.79870968319577860831e+09,'2026-12-31','answers','answer','terminal:operator','','terminal:80977bcb195e4ea7bf8c66a945dee7c2','claude-haiku-5-5','end_turn',534,0,24,7.6525e-05);
INSERT INTO "calls" VALUES(3,1.79870968322667360312e+09,'2026-12-31','background','wiki','','','terminal:80977bcb195e4ea7bf8c66a945dee7c2','claude-haiku-5-5','end_turn',395,0,69,8.2275e-05);
INSERT INTO "calls" VALUES(4,1.7987096869191448688e+09,'2026-12-31','background','summary','','','','claude-haiku-5-5','end_turn',62,0,23,1.8725e-05);
INSERT INTO "calls" VALUES(5,1.79870968693390679356e+09,'2026-12-31','background','summary','','','','claude-haiku-5-5','end_turn',23,41,23,1.421e-05);
CREATE TABLE card_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    at REAL NOT NULL,
    status TEXT NOT NULL,
    cause TEXT NOT NULL,            -- empty when a person decided
    person TEXT NOT NULL,
    name TEXT NOT NULL
, is_expiry INTEGER NOT NULL DEFAULT 0);
INSERT INTO "card_changes" VALUES(1,1,1.79870967615874552728e+09,'candidate','','terminal:operator','the operator',0);
INSERT INTO "card_changes" VALUES(2,1,1.79870967754789233203e+09,'confirmed','','terminal:operator','the operator',0);
CREATE TABLE cards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'candidate',   -- or confirmed, rejected, retired
    created_at REAL NOT NULL,
    changed_at REAL NOT NULL,                   -- when it got its status
    reach TEXT NOT NULL DEFAULT '{}'            -- JSON: where it is shown and obeyed
, wording TEXT NOT NULL DEFAULT '', other INTEGER REFERENCES cards ON DELETE SET NULL, relation TEXT NOT NULL DEFAULT '', is_posted INTEGER NOT NULL DEFAULT 0);
INSERT INTO "cards" VALUES(1,'Give amounts with their currency.','confirmed',1.79870967615799689292e+09,1.79870967754789233203e+09,'{"audience":"open","is_direct":false,"served":[],"restricted":[]}','7b85a00ec33e9e3cfe4adf94a185412e',NULL,'',0);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,               -- when it was noticed
    kind TEXT NOT NULL,             -- added, edited, renamed or removed
    document INTEGER NOT NULL,
    locations TEXT NOT NULL,        -- JSON: where it lay before and after, and who saw it there
    old_text TEXT,                  -- fingerprints, which tell a save from an edit
    new_text TEXT,
    awaited TEXT                    -- the new content, while it waits for OCR or the second pass
);
CREATE TABLE checked_notes (note INTEGER PRIMARY KEY REFERENCES notes ON DELETE CASCADE);
CREATE TABLE cited_messages (
    trace INTEGER NOT NULL REFERENCES traces (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    PRIMARY KEY (trace, number)
) WITHOUT ROWID;
CREATE TABLE claim_terms (
    term TEXT NOT NULL,
    audience TEXT NOT NULL,
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    PRIMARY KEY (term, audience, claim)
) WITHOUT ROWID;
INSERT INTO "claim_terms" VALUES('25','open',1);
INSERT INTO "claim_terms" VALUES('day','open',1);
INSERT INTO "claim_terms" VALUES('everyon','open',1);
INSERT INTO "claim_terms" VALUES('get','open',1);
INSERT INTO "claim_terms" VALUES('holiday','open',1);
INSERT INTO "claim_terms" VALUES('leav','open',1);
INSERT INTO "claim_terms" VALUES('mani','open',1);
INSERT INTO "claim_terms" VALUES('year','open',1);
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
INSERT INTO "claims" VALUES(1,'leave','Leave','Everyone gets 25 days of leave a year.','[]','25 day everyon get holiday leav mani year','open','{"session":"","audience":"open","only":null,"hidden":[]}','terminal:80977bcb195e4ea7bf8c66a945dee7c2','terminal:operator',4263,1.79870968323665666576e+09);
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
, printed_numbers TEXT NOT NULL DEFAULT '{}', date_is_stated INTEGER NOT NULL DEFAULT 0, caveat TEXT) WITHOUT ROWID;
INSERT INTO "contents" VALUES('46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md','Leave',NULL,NULL,NULL,1,'4-714c146b',1,0,NULL,'a6dc891 5dbc1198 75732b2d a94cef2d d3babf50 f4de54e1 f4f17ec4','{}',0,NULL);
INSERT INTO "contents" VALUES('94c189680690f3041a282b722d18fe7b4a9a10480c1112e612f15d320c177ac7.md','Travel',NULL,NULL,NULL,1,'4-714c146b',1,0,NULL,'ed73dd7 36c577fb 479af541 5b9d3eb7 ac6976b1 af8cad59 e1c9439f e85c9009','{}',0,NULL);
CREATE TABLE corrections (
    claim INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    PRIMARY KEY (claim, note)
) WITHOUT ROWID;
CREATE TABLE declined (trace INTEGER PRIMARY KEY REFERENCES replies ON DELETE CASCADE);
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
INSERT INTO "document_changes" VALUES(1,1);
INSERT INTO "document_changes" VALUES(2,2);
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
INSERT INTO "documents" VALUES(1,'travel.md','94c189680690f3041a282b722d18fe7b4a9a10480c1112e612f15d320c177ac7.md',55,1798709674574192400,1798709674574192400,NULL,1);
INSERT INTO "documents" VALUES(2,'leave.md','46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md',48,1798709674574133231,1798709674574133231,NULL,1);
CREATE TABLE dropped_texts (document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE);
CREATE TABLE feedback (
    turn INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    trace INTEGER NOT NULL REFERENCES traces ON DELETE CASCADE,     -- the answer that it is about
    message TEXT NOT NULL,
    person TEXT NOT NULL,
    kind TEXT NOT NULL
);
CREATE TABLE fills (trace INTEGER PRIMARY KEY REFERENCES traces ON DELETE CASCADE);
CREATE TABLE former_texts (
    change INTEGER PRIMARY KEY REFERENCES changes ON DELETE CASCADE,
    document INTEGER NOT NULL,
    reader TEXT NOT NULL,
    scans INTEGER NOT NULL,         -- pages that still waited for OCR
    passages BLOB NOT NULL          -- compressed JSON
);
CREATE TABLE gap_checks (
    trace INTEGER PRIMARY KEY REFERENCES traces ON DELETE CASCADE,
    basis TEXT NOT NULL,            -- a hash of what the model was shown
    kind TEXT NOT NULL              -- empty for a gap, or settled, cannot, no_question
);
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
CREATE TABLE history_channels (
    id TEXT PRIMARY KEY,            -- with its platform: slack:C0HR
    place TEXT NOT NULL,            -- its workspace or server
    name TEXT NOT NULL,
    private INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE history_left_out (
    key TEXT PRIMARY KEY,           -- of a message, or the hash of an erased person's id
    cause TEXT NOT NULL,            -- deleted, rejected or erased
    at REAL NOT NULL
) WITHOUT ROWID;
CREATE TABLE history_messages (
    number INTEGER PRIMARY KEY,     -- the millisecond in which it was sent, or the next free one
    channel TEXT NOT NULL REFERENCES history_channels,
    id TEXT NOT NULL,               -- the platform's
    thread TEXT NOT NULL,           -- empty at the top level. A root with replies has its own id
    document TEXT NOT NULL,         -- the last part of its document's path
    author TEXT NOT NULL,
    name TEXT NOT NULL,
    text TEXT NOT NULL,
    link TEXT NOT NULL,
    sent_at REAL NOT NULL,
    edited_at REAL NOT NULL,
    checked_at REAL NOT NULL,       -- when the platform last showed it
    revision INTEGER NOT NULL,      -- of the catalog, when it got this text
    UNIQUE (channel, id)
);
CREATE TABLE history_reads (
    channel TEXT NOT NULL,          -- with its platform: slack:C0HR
    thread TEXT NOT NULL,           -- empty for the top level
    latest REAL NOT NULL DEFAULT 0, -- when the platform last showed activity in it
    read_at REAL NOT NULL DEFAULT 0,    -- when its last whole reading began
    progress TEXT,                  -- JSON: where a reading that is under way goes on
    PRIMARY KEY (channel, thread)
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
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    payload TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at REAL NOT NULL DEFAULT 0
);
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
, link TEXT NOT NULL DEFAULT '', approved_at REAL NOT NULL DEFAULT 0);
CREATE TABLE observations (
    card INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    session TEXT,
    person TEXT,
    trace INTEGER REFERENCES traces ON DELETE SET NULL,
    signal TEXT NOT NULL,
    at REAL NOT NULL,
    UNIQUE (card, session)
);
INSERT INTO "observations" VALUES(1,'proposal:terminal:operator','terminal:operator',NULL,'proposal',1.79870967615915298464e+09);
CREATE TABLE open_questions (
    trace INTEGER PRIMARY KEY REFERENCES traces (id) ON DELETE CASCADE,
    is_open INTEGER NOT NULL DEFAULT 1,
    basis TEXT NOT NULL DEFAULT '',     -- a hash of the state of folder and notes at its last check
    seen TEXT NOT NULL DEFAULT '[]',    -- hashes of the new texts that did not settle it
    due_at REAL NOT NULL DEFAULT 0,
    tries INTEGER NOT NULL DEFAULT 0,   -- how often the answering model has tried it again
    tried_at REAL NOT NULL DEFAULT 0
);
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
, kind TEXT NOT NULL DEFAULT '', subject TEXT NOT NULL DEFAULT '', is_plain INTEGER NOT NULL DEFAULT 0, file_sizes TEXT, file_bytes BLOB);
CREATE TABLE page_layouts (
    content TEXT NOT NULL REFERENCES contents (hash) ON DELETE CASCADE,
    page INTEGER NOT NULL,
    regions TEXT,                       -- JSON: boxes and grids, no text. NULL until it is analysed
    is_waiting INTEGER NOT NULL DEFAULT 1,  -- its passages are still those of the fast pass
    wanted_at REAL,                     -- when a question last needed it
    PRIMARY KEY (content, page)
);
CREATE TABLE parts (
    post INTEGER NOT NULL REFERENCES outbox (id) ON DELETE CASCADE,
    ordinal INTEGER NOT NULL,
    message TEXT NOT NULL,
    shown TEXT NOT NULL,            -- a hash of what it shows, or empty if that is not known
    PRIMARY KEY (post, ordinal)
) WITHOUT ROWID;
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so an index cannot name the wrong text
    content TEXT NOT NULL REFERENCES contents (hash) ON DELETE CASCADE,
    ordinal INTEGER NOT NULL,
    page INTEGER,
    locator TEXT NOT NULL,
    headings TEXT NOT NULL,         -- one a line, outermost first
    text TEXT NOT NULL
, is_provisional INTEGER NOT NULL DEFAULT 0, description TEXT, link TEXT NOT NULL DEFAULT '');
INSERT INTO "passages" VALUES(1,'94c189680690f3041a282b722d18fe7b4a9a10480c1112e612f15d320c177ac7.md',0,NULL,'Travel','Travel','Travel
Hotels are refunded up to 140 euros a night.',0,NULL,'');
INSERT INTO "passages" VALUES(2,'46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md',0,NULL,'Leave','Leave','Leave
Everyone gets 25 days of leave a year.',0,NULL,'');
CREATE TABLE picture_descriptions (
    content TEXT NOT NULL REFERENCES contents (hash) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,             -- empty for a picture that only decorates
    PRIMARY KEY (content, number)
) WITHOUT ROWID;
CREATE TABLE previews (
    card INTEGER PRIMARY KEY REFERENCES cards ON DELETE CASCADE,
    trace INTEGER NOT NULL,         -- outlives its trace until the card's posts have been edited
    answer TEXT NOT NULL
, text TEXT NOT NULL DEFAULT '');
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
INSERT INTO "quotes" VALUES(2,1,NULL,2,'46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md',0,'Everyone gets 25 days of leave a year.','46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md:1',0);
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
INSERT INTO "replies" VALUES(1,'terminal:80977bcb195e4ea7bf8c66a945dee7c2',0,0,0,'','',NULL);
CREATE TABLE report_lines (
    file TEXT NOT NULL,
    line TEXT NOT NULL,             -- a hash
    traces TEXT NOT NULL,           -- JSON
    documents TEXT NOT NULL, turns TEXT NOT NULL DEFAULT '[]',        -- JSON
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
INSERT INTO "sessions" VALUES('terminal:stored','terminal','stored',NULL,1,'terminal:operator',1.79870968320396256443e+09);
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
INSERT INTO "source_views" VALUES('leave.md.md','46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md:1');
INSERT INTO "source_views" VALUES('travel.md.md','94c189680690f3041a282b722d18fe7b4a9a10480c1112e612f15d320c177ac7.md:1');
CREATE TABLE spend (
    day TEXT NOT NULL,
    budget TEXT NOT NULL,
    place TEXT NOT NULL,
    usd REAL NOT NULL,
    PRIMARY KEY (day, budget, place)
) WITHOUT ROWID;
INSERT INTO "spend" VALUES('2026-12-31','answers','',0.009541025);
INSERT INTO "spend" VALUES('2026-12-31','background','',1.15210000000000070924e-04);
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "state" VALUES('changes.begins','1798709676');
INSERT INTO "state" VALUES('folder.checked_at','1798709684.6704075');
INSERT INTO "state" VALUES('folder.files_revision','1');
INSERT INTO "state" VALUES('folder.identity','[65024, 2220034]');
INSERT INTO "state" VALUES('folder.revision','1');
INSERT INTO "state" VALUES('memory.views','{"outputs": "2809e826c643cd62fc5cadc79da5e91a", "wiki.md": "97094c078564e4c3b0ebf12ca4d2ddc8", "queries.md": "c7aab2bb964b703d6167e026762e0cf1", "index.md": "1806223e896ed362bbfa095c6789a5b7", "sources": "c7aab2bb964b703d6167e026762e0cf1"}');
INSERT INTO "state" VALUES('search.words.stamps','["1 73b4ea648f0ee81e"]');
CREATE TABLE summaries (
    content TEXT PRIMARY KEY REFERENCES contents (hash) ON DELETE CASCADE,
    text TEXT NOT NULL              -- empty if the model gave none
) WITHOUT ROWID;
INSERT INTO "summaries" VALUES('46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md','');
INSERT INTO "summaries" VALUES('94c189680690f3041a282b722d18fe7b4a9a10480c1112e612f15d320c177ac7.md','');
CREATE TABLE ticks (name TEXT PRIMARY KEY, count INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
INSERT INTO "ticks" VALUES('claims',1);
INSERT INTO "ticks" VALUES('questions',1);
INSERT INTO "ticks" VALUES('saved',0);
INSERT INTO "ticks" VALUES('summaries',2);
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
INSERT INTO "traces" VALUES(1,1.79870968320436215399e+09,'terminal:80977bcb195e4ea7bf8c66a945dee7c2','terminal:stored','open','{"session":"terminal:stored","audience":"open","only":null,"hidden":[],"lifted":[],"history":[]}','terminal:operator','How many days of leave does everyone get?','sources','{"text":"Everyone gets 25 days of leave a year. [1]","route":"sources","citations":[{"kind":"passage","path":"leave.md","page":null,"locator":"Leave","quote":"Everyone gets 25 days of leave a year.","date":"2026-12-31","label":"","evidence":{"document":2,"content":"46ad8b433565f5ac8637ba492f111f579eba1b3813900a0fec776e2e442360ee.md","ordinal":0,"quote":"Everyone gets 25 days of leave a year."},"claim":null,"note":null,"date_is_stated":false,"picture":null,"attachment":null,"change":null,"document":null,"is_joined":false,"printed_page":"","author":"","channel":"","link":""}],"trace":{"revision":1,"searches":[{"text":"How many days of leave does everyone get?","within":[]}],"files_read":[],"documents_seen":[2],"depends_on":[],"model_calls":1,"judgements":[{"purpose":"sentence check","tokens":{"input":534,"cached":0,"output":24},"cost_usd":0.000076525}],"tool_calls":0,"tokens":{"input":4210,"cached":0,"output":53},"memory_tokens":0,"cost_usd":0.009541025,"seconds":3.2569146790010564,"failed_checks":[],"repairs":[],"marks":0,"rested_on":{"2":[2671274387,1517400020]},"covered":[],"flawed":false,"small_talk":false,"is_late":false},"remembered_from":null,"declared":null,"files":[],"choices":[]}');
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
INSERT INTO "turns" VALUES(1,'terminal:stored','user','How many days of leave does everyone get?','terminal:operator','Operator','terminal:80977bcb195e4ea7bf8c66a945dee7c2',1.79870968322043037418e+09,1,NULL);
INSERT INTO "turns" VALUES(2,'terminal:stored','assistant','Everyone gets 25 days of leave a year. [1]','terminal:operator','','reply:terminal:80977bcb195e4ea7bf8c66a945dee7c2',1.79870968322060704232e+09,1,1);
CREATE TABLE verdicts (
    trace INTEGER PRIMARY KEY REFERENCES traces ON DELETE CASCADE,
    origin TEXT NOT NULL UNIQUE,    -- the key of the question that the answer was first written for
    verdict TEXT NOT NULL,          -- empty if the model gave none
    reason TEXT NOT NULL,
    at REAL NOT NULL
, conflicts TEXT NOT NULL DEFAULT '[]');
CREATE TABLE votes (
    trace INTEGER NOT NULL REFERENCES traces (id) ON DELETE CASCADE,
    person TEXT NOT NULL,
    is_up INTEGER NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (trace, person, is_up)
) WITHOUT ROWID;
CREATE TABLE watches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person TEXT NOT NULL,
    path TEXT NOT NULL,             -- empty for the whole folder
    document INTEGER,
    told INTEGER NOT NULL,          -- the last change that has been dealt with
    told_at REAL NOT NULL DEFAULT 0
);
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
CREATE INDEX outbox_by_subject ON outbox (kind, subject);
CREATE INDEX page_layouts_waiting ON page_layouts (wanted_at, content) WHERE is_waiting;
CREATE INDEX passages_undescribed ON passages (content)
WHERE description IS NULL AND instr(text, '⟦picture ');
CREATE INDEX feedback_by_trace ON feedback (trace);
CREATE INDEX changes_by_time ON changes (at);
CREATE INDEX changes_by_document ON changes (document);
CREATE INDEX changes_awaiting ON changes (awaited) WHERE awaited IS NOT NULL;
CREATE INDEX former_texts_by_document ON former_texts (document);
CREATE INDEX answer_keys_by_answer ON answer_keys (answer);
CREATE INDEX corrections_by_note ON corrections (note);
CREATE TRIGGER correction_added AFTER INSERT ON corrections
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'claims'; END;
CREATE TRIGGER correction_removed AFTER DELETE ON corrections
BEGIN UPDATE ticks SET count = count + 1 WHERE name = 'claims'; END;
CREATE INDEX history_messages_by_thread ON history_messages (channel, thread, number);
CREATE INDEX history_messages_by_document ON history_messages (channel, document);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('cards',1);
INSERT INTO "sqlite_sequence" VALUES('card_changes',2);
INSERT INTO "sqlite_sequence" VALUES('document_changes',2);
INSERT INTO "sqlite_sequence" VALUES('word_backlog',2);
INSERT INTO "sqlite_sequence" VALUES('passages',2);
INSERT INTO "sqlite_sequence" VALUES('documents',2);
INSERT INTO "sqlite_sequence" VALUES('calls',5);
INSERT INTO "sqlite_sequence" VALUES('traces',1);
INSERT INTO "sqlite_sequence" VALUES('jobs',1);
INSERT INTO "sqlite_sequence" VALUES('turns',2);
INSERT INTO "sqlite_sequence" VALUES('claims',1);
COMMIT;
PRAGMA user_version = 21;
