"""The words that shops write around their prices."""
