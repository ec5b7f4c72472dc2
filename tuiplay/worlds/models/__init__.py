"""Worlds from a model that is given in Python: a table `P`, or arrays."""
