-- Format 2. An offer's document also holds, under `memory`, what the writer remembers of its identity.

CREATE TABLE IF NOT EXISTS clues (
    site text, clue text, offer_id text, document text,
    PRIMARY KEY ((site, clue), offer_id)
) WITH comment = 'The offers that have ever had a page, a code or a name';

CREATE TABLE IF NOT EXISTS undecided (
    run_id text, bucket int, place text, document text,
    PRIMARY KEY ((run_id, bucket), place)
) WITH comment = 'Pages whose offers can be placed only at the end of their run';

CREATE TABLE IF NOT EXISTS receipts (
    id text PRIMARY KEY, document text
) WITH comment = 'The corrections that the writer has finished';

CREATE TABLE IF NOT EXISTS change_log (
    block text, slot text, document text,
    PRIMARY KEY (block, slot)
) WITH comment = 'The keys of changes in the order in which they were stored. Slots are numbered with no gaps';

CREATE TABLE IF NOT EXISTS run_urls (
    run_id text, outcome text, block int, number text, document text,
    PRIMARY KEY ((run_id, outcome, block), number)
) WITH comment = 'The URLs of a run by outcome. A row holds a few, under the number of the first';

CREATE TABLE IF NOT EXISTS api_jobs (
    queue text, name text, document text,
    PRIMARY KEY (queue, name)
) WITH comment = 'The reextractions of a site that the API has started, and the lease of the one that runs';
