"""Widgets paint what they are given and post messages. They know nothing of the app."""
