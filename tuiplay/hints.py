"""Annotations in users' code, which from Python 3.14 may name things that do not exist."""

import inspect
import sys
from collections.abc import Callable
from types import GenericAlias, UnionType
from typing import Any

_SIGNATURE: dict[str, Any] = {}
_HINTS: dict[str, Any] = {}
if sys.version_info >= (3, 14):
    from annotationlib import Format

    _SIGNATURE["annotation_format"] = _HINTS["format"] = Format.FORWARDREF


def hints_of(owner: Callable[..., Any]) -> dict[str, Any]:
    """Those of a function, or a class's own. A name that is not defined is given as text."""
    hints = inspect.get_annotations(owner, **_HINTS)
    return {name: getattr(hint, "__forward_arg__", hint) for name, hint in hints.items()}


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(function, **_SIGNATURE)


def is_hint(value: object) -> bool:
    """Whether it is there only to be named in annotations, as an alias or a TypeVar is."""
    return type(value).__module__ == "typing" or type(value) in (GenericAlias, UnionType)
