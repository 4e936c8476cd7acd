-- `evercrawl init` applies the files of this folder in order. Every statement must be safe to repeat.
--
-- A `document` is the JSON row that the commands print. As one cell, it is replaced whole by a newer write,
-- so a field that a page no longer has is cleared, and no null leaves a tombstone.
-- An offer's document is the text `null` once it was withdrawn, so that its write time can still be read.
-- A `bucket` is one of 64, by the row's id, and keeps a large shop's partitions under 100 MB.
-- A `month` is that of the run's id, as YYYYMM.

CREATE TABLE IF NOT EXISTS offers (
    site text, bucket int, offer_id text, document text,
    PRIMARY KEY ((site, bucket), offer_id)
) WITH comment = 'The latest observation of each offer';

CREATE TABLE IF NOT EXISTS history (
    offer_id text, month text, run_id text, document text,
    PRIMARY KEY ((offer_id, month), run_id)
) WITH comment = 'An observation for each offer and run';

CREATE TABLE IF NOT EXISTS runs (
    site text, month text, run_id text, document text,
    PRIMARY KEY ((site, month), run_id)
);

CREATE TABLE IF NOT EXISTS seeds (
    seed_id text, site text, document text,
    PRIMARY KEY (seed_id, site)
) WITH comment = 'With the site in the key, a seed that moves is never hidden by its old owner';

CREATE TABLE IF NOT EXISTS rejections (
    seed_id text PRIMARY KEY, document text
) WITH default_time_to_live = 2592000;

CREATE TABLE IF NOT EXISTS pages (
    run_id text, bucket int, url_key text, document text,
    PRIMARY KEY ((run_id, bucket), url_key)
) WITH default_time_to_live = 2592000;

CREATE TABLE IF NOT EXISTS outcomes (
    run_id text, bucket int, url_key text, document text,
    PRIMARY KEY ((run_id, bucket), url_key)
) WITH default_time_to_live = 2592000
  AND comment = 'What became of the URLs that left no page';

CREATE TABLE IF NOT EXISTS bodies (
    digest text PRIMARY KEY, body blob
) WITH default_time_to_live = 2592000
  AND compression = {'enabled': false}
  AND comment = 'Raw pages as zstd. Equal bodies share a row, and each use renews it';
