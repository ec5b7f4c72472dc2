"""What the loop can step: the subclasses of `core.loop.Environment`."""
