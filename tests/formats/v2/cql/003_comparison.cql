-- Format 2: the catalogue, its matches, and notifications.

CREATE TABLE IF NOT EXISTS catalog (
    bucket int, id text, document text,
    PRIMARY KEY (bucket, id)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND comment = 'The products that prices are compared with';

CREATE TABLE IF NOT EXISTS catalog_state (
    shelf text, name text, document text,
    PRIMARY KEY (shelf, name)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND comment = 'The version of the catalogue, its rates, and the version that each site is matched against';

CREATE TABLE IF NOT EXISTS shortlists (
    site text, bucket int, offer_id text, document text,
    PRIMARY KEY ((site, bucket), offer_id)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND comment = 'The products that each offer may be. Only the matcher uses it';

CREATE TABLE IF NOT EXISTS matches (
    site text, bucket int, offer_id text, document text,
    PRIMARY KEY ((site, bucket), offer_id)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND comment = 'Which product each offer is, by the matcher and by people';

CREATE TABLE IF NOT EXISTS product_matches (
    product_id text, offer text, document text,
    PRIMARY KEY (product_id, offer)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND comment = 'The same by product. `offer` is the site and the id of the offer';

CREATE TABLE IF NOT EXISTS own_prices (
    product_id text, at text, document text,
    PRIMARY KEY (product_id, at)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND comment = 'Each price that a product of the catalogue has had';

-- Its stamps are counts, so time windows do not suit it. Its rows last six hours at most.
-- It also names the seeds and sites that have changed, for processes that keep a list of them.
CREATE TABLE IF NOT EXISTS journal (
    block text, name text, document text,
    PRIMARY KEY (block, name)
) WITH compaction = {'class': 'SizeTieredCompactionStrategy'} AND gc_grace_seconds = 10800
AND comment = 'Which offers, products and matches have lately changed, for the index of the API. It replaces `labels`';

CREATE TABLE IF NOT EXISTS notify_rules (
    shelf text, name text, document text,
    PRIMARY KEY (shelf, name)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND comment = 'Notification rules, with their secrets encrypted';

CREATE TABLE IF NOT EXISTS deliveries (
    rule text, destination text, document text,
    PRIMARY KEY (rule, destination)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 864000
AND comment = 'How far each destination of a rule has got in the log of changes';
