"""Showing a user's own training loop as it learns."""
