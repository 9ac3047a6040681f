-- What OCR saw on one page. It outlives changes to the readers, and goes with its content.
CREATE TABLE scanned_pages (
    content TEXT NOT NULL REFERENCES contents (hash) ON DELETE CASCADE,
    page INTEGER NOT NULL,
    words TEXT NOT NULL,            -- JSON: phrases of [text, x0, y0, x1, y1, height]
    PRIMARY KEY (content, page)
);
