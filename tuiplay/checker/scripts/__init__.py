"""Checking an unchanged training script, from what it is seen to do."""
