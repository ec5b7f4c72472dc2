"""The process in which one file is checked: `python -m tuiplay.checker.child FILE AGAINST SECONDS`.

It writes verdicts to standard output, each better than the last, and ends if standard input does.
"""

import ast
import gc
import io
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import psutil

from tuiplay.checker.kinds import is_rule_file
from tuiplay.checker.verdict import Tell, Verdict

MEGABYTES = 1
ECHOED = 20_000
"""So many characters of what a rule prints are passed on."""


def main(file: str, against: str | None, examine: Callable[[Tell, int], None]) -> NoReturn:
    """`examine` is given the way to tell a verdict, and the descriptor of standard error."""
    lifeline, channel, errors = map(os.dup, range(3))
    for stream in range(3):  # What the file reads and prints goes nowhere, even from C.
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    checking, telling = psutil.Process(), threading.Lock()

    def end() -> NoReturn:
        for each in checking.children(recursive=True):
            with suppress(psutil.Error):
                if each.pid != os.getpid():  # The verdict may come from a fork.
                    each.kill()
        if sys.platform != "win32":
            os.killpg(checking.pid, signal.SIGKILL)
        os._exit(0)

    def tell(verdict: Verdict, final: bool) -> None:
        with telling:
            os.write(channel, pickle.dumps((_plain(vars(verdict)), final)))
            if final:
                end()

    def end_with_parent() -> None:
        os.read(lifeline, 1)
        end()

    threading.Thread(target=end_with_parent, daemon=True).start()
    warnings.simplefilter("ignore")
    gc.set_threshold(50_000)  # Imports and recordings are many small objects that all stay.
    try:
        examine(tell, errors)
    except ValueError as error:
        tell(Verdict(file, against, False, cause="error", explanation=str(error)), True)
    except Exception as error:
        why = f"The checker itself failed on it, with {type(error).__name__}: {error}"
        tell(Verdict(file, against, explanation=why), True)
    end()


def _examine(file: str, against: str | None, seconds: float, tell: Tell, errors: int) -> None:
    if _is_script(file):
        from tuiplay.checker.scripts.examining import examine

        examine(file, against, seconds, tell)
    else:
        from tuiplay.checker.rules.judging import check_rule

        sys.stdout = sys.stderr = _Echo(errors)
        tell(check_rule(file, against), True)


def _is_script(file: str) -> bool:
    """A file that cannot be read as Python goes to the loader of rules, which says why."""
    with suppress(OSError, SyntaxError, ValueError), Path(file).expanduser().open("rb") as opened:
        text = opened.read(MEGABYTES * 2**20 + 1)
        return len(text) <= MEGABYTES * 2**20 and not is_rule_file(ast.parse(text))
    return False


class _Echo(io.TextIOBase):
    def __init__(self, descriptor: int) -> None:
        self.descriptor, self.room = descriptor, ECHOED

    def write(self, text: str) -> int:
        if self.room > 0:
            shown = text[: self.room] + "\n[and more]\n" * (len(text) >= self.room)
            os.write(self.descriptor, shown.encode(errors="replace"))
            self.room -= len(text)
        return len(text)


def _plain(value: Any) -> Any:
    """Of built-in types only, since the parent does not know a script's classes."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_plain, value))
    return value if type(value) in (bool, int, float, str, type(None)) else str(value)


if __name__ == "__main__":
    file, against = sys.argv[1], sys.argv[2] or None
    main(file, against, partial(_examine, file, against, float(sys.argv[3])))
