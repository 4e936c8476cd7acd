-- Format 2: typed columns for prices, and the options of format 1's tables. docs/queries.md explains the columns.
--
-- A typed text that has no value is empty, since a null is a tombstone. Only `price` and `fetched_at` may be null.
-- A new row of `history` has a short list as its `document`: the names of its two descriptions, and its place in the
-- order of fetches. A row of format 1 keeps its whole document, and `init` fills its typed columns.

ALTER TABLE offers ADD IF NOT EXISTS (
    state text, market text, url text, name text, sku text, gtin text, variant text,
    price decimal, currency text, availability text, fetched_at timestamp
);

ALTER TABLE history ADD IF NOT EXISTS (
    site text, price decimal, currency text, availability text, fetched_at timestamp
);

-- `init` sets a table's options once, so an operator may change them. In all files, they follow these rules:
--
-- Leveled compaction is for rows that are replaced, deleted, or read one at a time. Time windows are for rows that are
-- written once with a stamp that is a time, and all expire: whole files are then dropped.
--
-- The grace period is 10 days wherever a lost deletion would show, so that a weekly repair comes in time. It is a day
-- where rows only expire, since each copy of a row carries its own expiry. That is still longer than hints are kept.

ALTER TABLE offers WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000;

-- No time windows: history is kept forever by default, and purges and corrections reach into any month.
ALTER TABLE history WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND compression = {'class': 'ZstdCompressor'};

ALTER TABLE run_offers WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND compression = {'class': 'ZstdCompressor'};

ALTER TABLE runs WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000;

ALTER TABLE last_runs WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000;

ALTER TABLE seeds WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000;

ALTER TABLE rejections WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000;

ALTER TABLE shelves WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 86400;

ALTER TABLE absences WITH gc_grace_seconds = 86400 AND compaction = {
    'class': 'TimeWindowCompactionStrategy', 'compaction_window_unit': 'DAYS', 'compaction_window_size': 14
};

ALTER TABLE changes WITH gc_grace_seconds = 86400 AND compaction = {
    'class': 'TimeWindowCompactionStrategy', 'compaction_window_unit': 'DAYS', 'compaction_window_size': 14
};

ALTER TABLE outcomes WITH gc_grace_seconds = 86400 AND compaction = {
    'class': 'TimeWindowCompactionStrategy', 'compaction_window_unit': 'DAYS', 'compaction_window_size': 2
};

-- A purged page that came back would have no body.
ALTER TABLE pages WITH gc_grace_seconds = 864000 AND compaction = {
    'class': 'TimeWindowCompactionStrategy', 'compaction_window_unit': 'DAYS', 'compaction_window_size': 2
};

-- Only format 1 wrote to these three. Their strategy stays, so that no node rewrites terabytes that will soon expire.
ALTER TABLE bodies WITH compaction = {'class': 'SizeTieredCompactionStrategy'} AND gc_grace_seconds = 86400;

ALTER TABLE labels WITH compaction = {'class': 'SizeTieredCompactionStrategy'} AND gc_grace_seconds = 86400;

ALTER TABLE misses WITH compaction = {'class': 'SizeTieredCompactionStrategy'} AND gc_grace_seconds = 86400;

-- Keep it last: the services wait for it.
CREATE TABLE IF NOT EXISTS descriptions (
    offer_id text, name text, document text,
    PRIMARY KEY (offer_id, name)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND comment = 'What the observations of an offer share: its words, and its terms of sale. A name is a digest';
