"""What a response is, and where it links."""
