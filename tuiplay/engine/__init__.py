"""Worlds as arrays, the learning rules, the stepping loop and the exact solver. No I/O."""
