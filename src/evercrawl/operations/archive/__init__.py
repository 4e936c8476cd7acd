"""Copies ended runs out of the store, before they expire: history to Parquet, and raw pages to WARC."""
