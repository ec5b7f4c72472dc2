"""What each screen works on, kept apart from how it is shown."""
