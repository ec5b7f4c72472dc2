"""Saying which rule a user's file follows, and what is wrong with it."""
