"""The text of a lesson file, and naming the place of a mistake in it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, get_args, get_origin

from tuiplay.engine.core.settings import unknown
from tuiplay.files import read_text
from tuiplay.worlds.fields import described, parse_toml, place

MAX_TEXT = 10_000
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
LATEX = re.compile(r"\t(heta|imes|au|ext|ilde)\b|\nabla\b")
"""Commands whose first letter TOML takes for a tab or a new line."""
KINDS: dict[object, str] = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    dict: "a table, as in { name = value }",
    list: "a list in [ ]",
}


class Source:
    def __init__(self, path: str) -> None:
        self.path, self.text = path, read_text(path, megabytes=1)
        with place(path):
            self.table = parse_toml(self.text)

    @contextmanager
    def at(self, stage: int, key: str = "", words: str = "") -> Iterator[None]:
        """Stages count from 1, and 0 is what comes before them. `words` are those at fault."""
        try:
            yield
        except ValueError as error:
            line = self._line(stage, key, words)
            where = [self.path, line and f"line {line}", stage and f"stage {stage}", key]
            message = f"{', '.join(filter(None, where))}: {error}"  # type: ignore[arg-type]
            raise ValueError(CONTROL.sub("?", " ".join(message.split()))) from None

    def _line(self, stage: int, key: str, words: str) -> int:
        """0 if it cannot be told. The TOML reader keeps no positions."""
        heads = re.finditer(r"(?m)^[ \t]*\[\[ *stages *\]\]", self.text)
        bounds = [0, *(each.start() for each in heads), len(self.text)]
        if stage >= len(bounds) - 1:
            return 0
        start, end = bounds[stage : stage + 2]
        keyed = re.compile(rf"""(?m)^[ \t]*(\[+(stages\.)?)?["']?{re.escape(key)}["' \t]*[=.\]]""")
        if not (found := key and keyed.search(self.text, start, end)):
            return self.text.count("\n", 0, start) + 1 if stage else 0
        at = max(found.start(), self.text.find(words, found.end(), end))
        return self.text.count("\n", 0, at) + 1

    def require_keys(
        self, stage: int, table: Mapping[str, Any], types: Mapping[str, Any], needed: list[str]
    ) -> None:
        for key, value in table.items():
            with self.at(stage, key[:40]):
                if key not in types:
                    raise unknown("key", key[:40], types)
                if key == "stages" and isinstance(value, dict):
                    raise ValueError("begin each stage with [[stages]], in two pairs of brackets")
                require_type(value, types[key])
        for key in needed:
            with self.at(stage):
                if key not in table:
                    raise ValueError(f"the key {key!r} is missing")


def require_type(value: Any, wanted: Any) -> None:
    if wanted is Any:
        return
    kind = get_origin(wanted) or wanted
    if type(value) is not kind and (type(value), kind) != (int, float):
        raise ValueError(f"expected {KINDS[kind]}, not {described(value)}")
    if kind is list:
        for each in value:
            require_type(each, get_args(wanted)[0])
    elif kind is str and len(value) > MAX_TEXT:
        raise ValueError(f"the limit is {MAX_TEXT:,} characters")
    elif kind is str and (found := CONTROL.search(value)):
        raise ValueError(f"it holds the control character {found[0]!r}: write a backslash twice")
    elif kind is str and (found := LATEX.search(value)):
        raise ValueError(f"in {found[0]!r}, the backslash began an escape: type the symbol itself")
