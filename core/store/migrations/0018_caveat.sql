-- Why a content's text may have errors though none is missing, as in a scan with a text layer.
ALTER TABLE contents ADD COLUMN caveat TEXT;
