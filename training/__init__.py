"""Makes the data that the extractor ships: its weights, and what it needs of CLDR."""
