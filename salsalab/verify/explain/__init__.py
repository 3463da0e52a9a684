"""Saying what is wrong: observing locates a fault, and reproducing names it."""
