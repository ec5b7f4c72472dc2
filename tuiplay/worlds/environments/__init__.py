"""Worlds from any object with `reset` and `step`. They can be learned, but not solved."""
