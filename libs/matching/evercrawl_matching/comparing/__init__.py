"""What two items share, and what sets them apart."""
