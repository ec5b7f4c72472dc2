"""Grids, curves and explanations on a canvas of characters, for the playground and CLI alike."""
