"""A grid world at any size, from one character a cell to four Q-values around an arrow."""
