"""What a page declares for search engines and social networks."""
