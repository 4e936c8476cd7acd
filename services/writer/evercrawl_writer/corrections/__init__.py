"""What `reextract`, `runs drop`, `offers merge` and `offers split` do to stored offers."""
