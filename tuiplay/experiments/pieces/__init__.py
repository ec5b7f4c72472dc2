"""One piece of a plan: some runs of one setup, from their batch to their tally."""
