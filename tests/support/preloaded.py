"""What the fork server of `warm_start` does once for all its forks."""

import gc
import importlib
from functools import cache

import typer.main

from evercrawl.cli import app
from evercrawl_core.contracts.codec import bundled_schemas
from evercrawl_matching.scoring.trees import fitted

# Not the monitor: every replica would then serve its metrics.
for module in (
    "anyio._backends._asyncio",
    "evercrawl.cli.comparison_report",
    "evercrawl.cli.console_server",
    "evercrawl.cli.correction_delivery",
    "evercrawl.cli.crawl_report",
    "evercrawl.cli.sorting",
    "evercrawl.cluster_runner",
    "evercrawl.embedded.job",
    "evercrawl.embedded.ring",
    "evercrawl.embedded.server",
    "evercrawl_api.replica",
    "evercrawl_files.protected",
    "evercrawl_files.seed_files",
    "evercrawl.operations.diagnosis.explanation",
    "evercrawl_fetcher.fetcher",
    "evercrawl_matcher.matcher",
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
typer.main.get_command = cache(typer.main.get_command)
typer.main.get_command(app)
list(bundled_schemas())
fitted("pair"), fitted("rivals")
gc.freeze()  # or each fork's collector would copy every page of these
