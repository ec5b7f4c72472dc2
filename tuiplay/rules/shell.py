"""Command lines for users to paste."""

import re
import shlex
import sys
from collections.abc import Iterable


def command_line(words: Iterable[str]) -> str:
    """Quoted for this platform's shell: on Windows, for both cmd and PowerShell."""
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, words))


def _for_windows(word: str) -> str:
    # subprocess.list2cmdline quotes for the program alone, and leaves & ( ) ; to the shell.
    if re.fullmatch(r"[\w+:./\\-]+", word):
        return word
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
