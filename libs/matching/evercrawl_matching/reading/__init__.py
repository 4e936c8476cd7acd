"""What one name says: its words, sizes, codes and traits."""
