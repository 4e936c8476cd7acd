"""What `evercrawl demo` shows."""
