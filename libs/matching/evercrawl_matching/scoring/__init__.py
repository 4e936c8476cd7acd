"""The two fitted models: one scores a pair, and one weighs it against its rivals."""
