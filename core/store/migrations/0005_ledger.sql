-- A row is written before its call, at an estimated cost, and settled after it.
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
CREATE INDEX calls_by_day ON calls (day);

-- Running totals, so that checking a cap costs the same however busy the day was.
CREATE TABLE spend (
    day TEXT NOT NULL,
    budget TEXT NOT NULL,
    place TEXT NOT NULL,
    usd REAL NOT NULL,
    PRIMARY KEY (day, budget, place)
) WITHOUT ROWID;

CREATE TRIGGER call_reserved AFTER INSERT ON calls BEGIN
    INSERT INTO spend VALUES (new.day, new.budget, new.place, new.usd)
    ON CONFLICT DO UPDATE SET usd = usd + new.usd;
END;

CREATE TRIGGER call_settled AFTER UPDATE OF usd ON calls BEGIN
    UPDATE spend SET usd = usd - old.usd + new.usd
    WHERE day = new.day AND budget = new.budget AND place = new.place;
END;

-- The questions of the last hour.
CREATE TABLE admissions (person TEXT NOT NULL, question TEXT NOT NULL, at REAL NOT NULL);
CREATE INDEX admissions_by_person ON admissions (person);
CREATE INDEX admissions_by_time ON admissions (at);
