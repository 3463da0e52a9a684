"""A hand-in in Python. All but `program` runs in the child process."""
