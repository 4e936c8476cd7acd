"""A module a verb. Each imports its machinery late, so that `--help` is quick."""
