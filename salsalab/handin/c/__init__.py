"""A hand-in in C."""
