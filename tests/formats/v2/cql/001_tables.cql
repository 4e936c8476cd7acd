-- `evercrawl init` applies the files of this folder in order. Every statement must be safe to repeat.
-- A SQLite file has the same tables, with a column each for the write time and the expiry.
--
-- A `document` is the JSON row that the commands print. As one cell, it is replaced whole by a newer write,
-- so a field that a page no longer has is cleared, and no null leaves a tombstone.
-- An offer's document is the text `null` once it was withdrawn, so that its write time can still be read.
-- A `bucket` is one of 64, by the row's id, and keeps a large shop's partitions under 100 MB.
-- A `month` is that of the run's id, as YYYYMM. Each write states how long it is kept.

CREATE TABLE IF NOT EXISTS offers (
    site text, bucket int, offer_id text, document text,
    PRIMARY KEY ((site, bucket), offer_id)
) WITH comment = 'The latest observation of each offer';

CREATE TABLE IF NOT EXISTS labels (
    site text, bucket int, offer_id text, words text,
    PRIMARY KEY ((site, bucket), offer_id)
) WITH comment = 'What a search reads of each offer';

CREATE TABLE IF NOT EXISTS history (
    offer_id text, month text, run_id text, document text,
    PRIMARY KEY ((offer_id, month), run_id)
) WITH comment = 'An observation for each offer and run';

CREATE TABLE IF NOT EXISTS run_offers (
    run_id text, bucket int, offer_id text, document text,
    PRIMARY KEY ((run_id, bucket), offer_id)
) WITH comment = 'The keys of history, by run';

CREATE TABLE IF NOT EXISTS absences (
    run_id text, url_key text, document text,
    PRIMARY KEY (run_id, url_key)
) WITH comment = 'URLs that no longer had some of their offers. The end of the run decides whether they count';

CREATE TABLE IF NOT EXISTS misses (
    offer_id text, run_id text, document text,
    PRIMARY KEY (offer_id, run_id)
) WITH comment = 'The complete runs that found an offer gone';

CREATE TABLE IF NOT EXISTS changes (
    scope text, minute text, place text, document text,
    PRIMARY KEY ((scope, minute), place)
) WITH comment = 'Each change twice: under its site, and under *. A place is its time and its id';

CREATE TABLE IF NOT EXISTS runs (
    site text, month text, run_id text, document text,
    PRIMARY KEY ((site, month), run_id)
);

CREATE TABLE IF NOT EXISTS last_runs (
    seed_id text, site text, document text,
    PRIMARY KEY (seed_id, site)
) WITH comment = 'The last ended run of each seed, and the products of the few before it';

CREATE TABLE IF NOT EXISTS seeds (
    seed_id text, site text, document text,
    PRIMARY KEY (seed_id, site)
) WITH comment = 'With the site in the key, a seed that moves is never hidden by its old owner';

CREATE TABLE IF NOT EXISTS rejections (
    seed_id text PRIMARY KEY, document text
);

CREATE TABLE IF NOT EXISTS pages (
    run_id text, bucket int, url_key text, document text,
    PRIMARY KEY ((run_id, bucket), url_key)
);

CREATE TABLE IF NOT EXISTS outcomes (
    run_id text, bucket int, url_key text, document text,
    PRIMARY KEY ((run_id, bucket), url_key)
) WITH comment = 'What became of the URLs that left no page';

CREATE TABLE IF NOT EXISTS bodies (
    digest text PRIMARY KEY, body blob
) WITH compression = {'enabled': false}
  AND comment = 'Raw pages as zstd or gzip. Equal bodies share a row, and each use renews it';

CREATE TABLE IF NOT EXISTS shelves (
    shelf text, name text, document text,
    PRIMARY KEY (shelf, name)
) WITH comment = 'Short lists: the sites, the months of a site, the minutes with changes, what is archived';
