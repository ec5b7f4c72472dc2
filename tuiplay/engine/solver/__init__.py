"""Exact values, by sparse linear algebra. Every module but `judging` loads SciPy."""
