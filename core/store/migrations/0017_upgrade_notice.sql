-- The format that this home had before the upgrade, until its report channels have heard what is
-- new. The number changes only after the last migration, and is 0 in a new home.
INSERT OR IGNORE INTO state (name, value)
SELECT 'upgrade.told_format', user_version FROM pragma_user_version WHERE user_version > 0;
