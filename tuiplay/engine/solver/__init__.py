"""Exact values, by sparse linear algebra. Every module but `judging` and `waiting` loads SciPy."""
