"""The same source as machine code. Only `native` and `strict` import Numba."""
