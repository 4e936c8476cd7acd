"""What `reextract` and `runs drop` do to stored prices."""
