"""The error that stops a script, in one line that says where in the user's code it was."""

import traceback
from pathlib import Path
from typing import NamedTuple

from tuiplay.scripts.running import is_own

LONGEST = 300


class Failure(NamedTuple):
    file: str
    line: int | None
    what: str

    def __str__(self) -> str:
        return f"{Path(self.file).name}{f', line {self.line}' * bool(self.line)}: {self.what}"


def own_lines(error: BaseException) -> list[tuple[str, int]]:
    """The user's lines that led to it, outermost first."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = ((frame.f_code.co_filename, number) for frame, number in frames)
    return [line for line in lines if _is_written(line[0])]


def failure(error: BaseException, script: str) -> Failure:
    line: int | None
    (file, line), message = lines[-1] if (lines := own_lines(error)) else (script, None), str(error)
    if isinstance(error, SyntaxError) and error.filename and _is_written(error.filename):
        file, line, message = error.filename, error.lineno, error.msg
    what = " ".join(f"{type(error).__name__}{': ' * bool(message)}{message}".split())
    return Failure(file, line, what[:LONGEST] + _unpacking_hint(error))


def _is_written(filename: str) -> bool:
    """Code from `dataclass`, `eval` or a compiled library is in no file that the user can open."""
    compiled = filename.endswith((".pyx", ".pxd", ".pxi", ".c"))
    return is_own(filename) and not (compiled or filename.startswith("<"))


def _unpacking_hint(error: BaseException) -> str:
    """Code for the older Gym takes all that `reset` returns for the state."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, IndexError | TypeError) and frames:
        for name, value in frames[-1].f_locals.items():
            if type(value) is tuple and len(value) == 2 and type(value[1]) is dict:
                return f". `{name}` is a pair: was `{name}, info = env.reset()` meant?"
    return ""
