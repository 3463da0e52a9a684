"""Somebody's program, with no idea of ciphers: read it, build it, call it and observe it."""
