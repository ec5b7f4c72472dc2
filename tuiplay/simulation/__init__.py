"""One live learner: its steps, changes, past and saved file."""
