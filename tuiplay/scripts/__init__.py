"""Looking into a user's unchanged training script: its steps, its variables and its tables."""
