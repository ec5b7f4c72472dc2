"""Optional dependencies."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise ValueError(
            f'this needs {module}: in your tuiplay checkout, run pip install ".[{extra}]"'
        ) from None
