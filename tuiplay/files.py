"""Reading and writing users' files: bounded reads, atomic writes, errors of one line."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]


def read_text(path: PathLike, megabytes: int) -> str:
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig") as file:
            text = file.read(megabytes * 2**20 + 1)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text: save it with the UTF-8 encoding") from None
    if len(text) > megabytes * 2**20:
        raise ValueError(f"{path} is larger than the limit of {megabytes} MB")
    return text


def built_in_files(folder: Path, first: str = "") -> dict[str, Path]:
    """Its files by name: those in `first`, then the rest, so a new one needs no edit."""
    paths = sorted([*folder.glob("*.toml"), *folder.glob("[!_]*.py")], key=lambda each: each.stem)
    files = {path.stem.replace("_", "-"): path for path in paths}
    return {name: files[name] for name in first.split()} | files


def require_writable(path: PathLike) -> None:
    """Fail now, and not after the work, if `path` cannot be written."""
    target = Path(path).expanduser()
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise ValueError(f"cannot write {path}: it is not a writable file")
        scratch = _scratch(target)
        scratch.touch()
        scratch.unlink()
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from None


def require_new(path: PathLike) -> None:
    if os.path.lexists(Path(path).expanduser()):
        raise ValueError(f"{path} exists already: choose another name")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    require_writable(path)
    target = Path(path).expanduser().resolve()
    scratch = _scratch(target)
    try:
        with scratch.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def _scratch(target: Path) -> Path:
    return target.parent / f".tuiplay-{os.urandom(6).hex()}.tmp"
