"""Turning the engine and users' rules into machine code."""
