"""The index by which lists are searched and sorted. It is a cache of the store, and only chooses and orders rows."""
