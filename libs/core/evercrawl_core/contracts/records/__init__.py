"""The records of `schemas/` as Python values, by topic. The schemas document each field; a test keeps the two equal."""
