"""A day of a large installation in the scheduler, with a simulated clock and no network."""
