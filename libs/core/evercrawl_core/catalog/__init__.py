"""What makes a product valid, whether it comes from a file, the API or a topic."""
