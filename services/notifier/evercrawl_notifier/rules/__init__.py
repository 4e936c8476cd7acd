"""What a rule is, and which changes it wants."""
