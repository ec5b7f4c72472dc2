"""What the loop reports to: measures, and the live view."""
