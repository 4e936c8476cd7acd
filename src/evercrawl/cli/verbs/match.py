def match() -> None:
    """Match two product files."""
