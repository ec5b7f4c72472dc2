"""What the loop can step: anything with the methods of `table.Dynamics`."""
