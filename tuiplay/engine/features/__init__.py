"""Linear function approximation: the features of a state, and values that sum over them."""
