"""What a seed may say, and what follows from it: its schedule, its market and its secrets."""
