"""Exact values, by sparse linear algebra. Importing a module from here loads SciPy."""
