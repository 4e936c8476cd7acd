"""A sample of all that each format version stores. A released sample is never changed or removed."""
