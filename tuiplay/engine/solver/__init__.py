"""Exact values, by sparse linear algebra. Importing one, but for `judging` and `waiting`, loads SciPy."""
