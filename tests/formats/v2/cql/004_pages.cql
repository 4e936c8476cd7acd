-- Format 2: pages against what they share, and what each said when it was last read.

-- A purge that a node has missed only brings back bytes that then expire. So the grace of these tables is short.
CREATE TABLE IF NOT EXISTS page_bodies (
    digest text, term text, body blob,
    PRIMARY KEY (digest, term)
) WITH compression = {'enabled': false} AND gc_grace_seconds = 86400
  AND compaction = {'class': 'UnifiedCompactionStrategy', 'scaling_parameters': 'T4'}
  AND comment = 'Raw pages, mostly as deltas against page_bases. The term is how long the row is kept';

CREATE TABLE IF NOT EXISTS page_bases (
    digest text PRIMARY KEY, body blob
) WITH compression = {'enabled': false} AND gc_grace_seconds = 86400
  AND compaction = {'class': 'LeveledCompactionStrategy'}
  AND comment = 'The pages that other pages are compressed against. Each hour of use renews one';

CREATE TABLE IF NOT EXISTS host_bases (
    host text, name text, document text,
    PRIMARY KEY (host, name)
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 86400
  AND comment = 'The chains of bases of each host';

CREATE TABLE IF NOT EXISTS held_bodies (
    name text PRIMARY KEY, document text
) WITH compaction = {'class': 'SizeTieredCompactionStrategy'} AND gc_grace_seconds = 86400
  AND comment = 'The bodies that a purge had to leave, for a later one';

CREATE TABLE IF NOT EXISTS readings (
    page text PRIMARY KEY, record blob
) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND gc_grace_seconds = 86400
  AND comment = 'The offers of each product page as it was last read, in Avro and zstd. A 304 or a feed stands on them';
