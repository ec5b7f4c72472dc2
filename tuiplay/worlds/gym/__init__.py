"""Gymnasium's environments as worlds, and worlds as its environments."""
