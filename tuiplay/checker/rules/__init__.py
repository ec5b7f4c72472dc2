"""Checking a file with a `learn` function, against the built-ins."""
