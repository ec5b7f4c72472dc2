"""Command lines for users to paste."""

import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from tuiplay.engine.core.settings import FOLLOW, flag_of
from tuiplay.rules.rivals import varied
from tuiplay.rules.setup import Setup


def command_for(setups: Sequence[Setup], world: str, episodes: int, **more: Any) -> str:
    """What repeats these learners with their present settings: one command, if one can."""

    def command(group: Sequence[Setup]) -> str:
        options = {name: value for setup in group for name, value in setup.unusual.items()}
        algos = dict.fromkeys(setup.algorithm.name for setup in group)
        options |= {"episodes": min(episodes, 10**8) or 500, **more}
        return run_command(world, algos, options.items())

    return (
        command(setups)
        if not varied(setups, "algo")
        else " && ".join(command([each]) for each in setups)
    )


def run_command(world: str, algos: Iterable[str], options: Iterable[tuple[str, Any]]) -> str:
    """A `tuiplay run` command line, quoted for a shell."""
    words = ["tuiplay", "run", "--world", world]
    for name, value in [*(("algo", algo) for algo in algos), *options]:
        words += flag_of(name), FOLLOW if value is None else getattr(value, "text", str(value))
    return command_line(words)


def command_line(words: Iterable[str]) -> str:
    """Quoted for this platform's shell: on Windows, for both cmd and PowerShell."""
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, words))


def _for_windows(word: str) -> str:
    # subprocess.list2cmdline quotes for the program alone, and leaves & ( ) ; to the shell.
    if re.fullmatch(r"[\w+:./\\-]+", word):
        return word
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
