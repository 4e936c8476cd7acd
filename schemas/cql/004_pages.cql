-- Format 2: what pages share, and what each said when it was last read.

CREATE TABLE IF NOT EXISTS page_bases (
    digest text PRIMARY KEY, body blob
) WITH compression = {'enabled': false}
  AND comment = 'The pages that other pages are compressed against';

CREATE TABLE IF NOT EXISTS host_bases (
    host text, name text, document text,
    PRIMARY KEY (host, name)
) WITH comment = 'The bases of each host';

CREATE TABLE IF NOT EXISTS readings (
    page text PRIMARY KEY, record blob
) WITH compaction = {'class': 'LeveledCompactionStrategy'}
  AND comment = 'The offers of each product page as it was last read, in Avro. A 304 or a feed stands on them';
