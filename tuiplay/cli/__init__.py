"""The command line: one file a command, and the only importer of Click.

A command is imported when it is named, and imports the engine inside its body, so that `--help`
and completion stay instant.
"""

import codecs
import io
import os
import pkgutil
import sys
import threading
import warnings
from collections import UserDict
from contextlib import suppress
from typing import Any, NoReturn

import click

from tuiplay.cli.play import tuiplay
from tuiplay.render.glyphs import to_ascii


class Commands(UserDict[str, Any]):
    """Holds where each one is."""

    def __getitem__(self, name: str) -> Any:
        return pkgutil.resolve_name(f"tuiplay.cli.{self.data[name]}")


NAMES = "run", "solve", "reproduce", "learn", "new", "check", "watch", "serve"
tuiplay.commands = Commands({name: f"{name}:{name}" for name in NAMES}, list="listing:list_all")


def main() -> NoReturn:
    # Linear algebra here is small: starting OpenBLAS's threads costs more than they give.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    codecs.register_error("stand-in", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="stand-in")
    warnings.showwarning = _note
    status = execute(sys.argv[1:])
    if threading.active_count() > 1:  # Do not wait for a worker that is inside the compiler.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
    sys.exit(status)


def execute(arguments: list[str]) -> int:
    """Run a command, and turn whatever goes wrong into one line and an exit status."""
    try:
        status = tuiplay.main(arguments, "tuiplay", standalone_mode=False)
        sys.stdout.flush()
    except (click.Abort, KeyboardInterrupt):
        return _say("interrupted", 130)
    except click.ClickException as error:
        saved = len(arguments) == 1 and arguments[0].endswith(".tuiplay")
        return _say(error.format_message() + " To open it, use --open." * saved, error.exit_code)
    except ValueError as error:
        return _say(str(error), 2)
    except MemoryError:
        return _say("out of memory", 1)
    except OSError as error:
        with suppress(OSError):  # Or Python would try the failed output again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1 if isinstance(error, BrokenPipeError) else _say(str(error), 1)
    return int(status or 0)


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    """For a locale that lacks a character."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = to_ascii(error.object[error.start : error.end])
    return lacking.encode("ascii", "replace").decode(), error.end


def _note(message: object, *_: object, **__: object) -> None:
    _say(f"note: {message}")


def _say(message: str, status: int = 0) -> int:
    line = "".join(c if c.isprintable() else " " for c in message)
    click.echo(f"tuiplay: {line}", err=True)
    return status
