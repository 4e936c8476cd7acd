"""What `status`, `doctor` and `explain` find out."""
