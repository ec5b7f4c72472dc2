"""Exact values, by sparse linear algebra. Every module but `judging` and `blind` loads SciPy."""
