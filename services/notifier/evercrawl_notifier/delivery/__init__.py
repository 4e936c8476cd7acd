"""When a destination is sent which message."""
