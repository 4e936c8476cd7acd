"""What a page declares about its products, in markup and in its platform's data."""
