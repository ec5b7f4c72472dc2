"""What several figures have in common: `lines.py` for all, and a module for each world."""
