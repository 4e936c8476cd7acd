"""What the fork server of `warm_start` imports. Not the monitor: every replica would then serve its metrics."""

import gc
import importlib

for module in (
    "evercrawl.cli.crawl_report",
    "evercrawl.cluster_runner",
    "evercrawl.embedded.job",
    "evercrawl.embedded.ring",
    "evercrawl.embedded.server",
    "evercrawl_files.seed_files",
    "evercrawl.operations.diagnosis.explanation",
    "evercrawl_fetcher.fetcher",
    "evercrawl_notifier.stages",
    "evercrawl_product_extractor.product_extractor",
    "evercrawl_raw_extractor.raw_extractor",
    "evercrawl_scheduler.partition.replica",
    "evercrawl_store.cassandra",
    "evercrawl_url_filter.bloom",
    "evercrawl_url_filter.url_filter",
    "evercrawl_writer.writer",
    "support.warm_start",
):
    importlib.import_module(module)
gc.freeze()  # or each fork's collector would copy every page of these
