"""The URLs that wait, and which of them go next."""
