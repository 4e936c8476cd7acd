"""What a visitor sees. With no style sheet at hand, tags, class names and nearness stand in for looks."""
