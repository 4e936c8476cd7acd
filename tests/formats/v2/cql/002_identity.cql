-- Format 2. The indexes come first, since Cassandra builds them in the background where format 1 left rows.
CREATE INDEX IF NOT EXISTS seeds_by_site ON seeds (site) USING 'sai';
CREATE INDEX IF NOT EXISTS runs_by_run_id ON runs (run_id) USING 'sai';

-- An offer's document also holds, under `memory`, what the writer remembers of its identity.

CREATE TABLE IF NOT EXISTS clues (
    site text, clue text, offer_id text, document text,
    PRIMARY KEY ((site, clue), offer_id)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND comment = 'The offers that have ever had a page, a code or a name';

-- Its stamps are not times, so time windows do not suit it.
CREATE TABLE IF NOT EXISTS undecided (
    run_id text, bucket int, place text, document text,
    PRIMARY KEY ((run_id, bucket), place)
) WITH compaction = {'class': 'SizeTieredCompactionStrategy'} AND gc_grace_seconds = 86400
AND comment = 'Pages whose offers can be placed only at the end of their run';

CREATE TABLE IF NOT EXISTS receipts (
    id text PRIMARY KEY, document text
) WITH gc_grace_seconds = 86400 AND compaction = {
    'class': 'TimeWindowCompactionStrategy', 'compaction_window_unit': 'DAYS', 'compaction_window_size': 3
}
AND comment = 'The corrections that the writer has finished';

CREATE TABLE IF NOT EXISTS change_log (
    block text, slot text, document text,
    PRIMARY KEY (block, slot)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND comment = 'The keys of changes in the order in which they were stored. Slots are numbered with no gaps';

CREATE TABLE IF NOT EXISTS run_urls (
    run_id text, outcome text, block int, number text, document text,
    PRIMARY KEY ((run_id, outcome, block), number)
) WITH gc_grace_seconds = 86400 AND compaction = {
    'class': 'TimeWindowCompactionStrategy', 'compaction_window_unit': 'DAYS', 'compaction_window_size': 2
}
AND comment = 'The URLs of a run by outcome. A row holds a few, under the number of the first';

CREATE TABLE IF NOT EXISTS api_jobs (
    queue text, name text, document text,
    PRIMARY KEY (queue, name)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 86400
AND comment = 'The reextractions of a site that the API has started, and the lease of the one that runs';
