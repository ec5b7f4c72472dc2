"""Machine code on disk: one file to a key, checked before use. A failure only costs time."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

KEPT = 400
"""Entries, of about 130 kB each. Those unused for longest make room."""
CHECKSUM_BYTES = 32


def folder() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return (Path(chosen, "tuiplay") if chosen else user_cache_path("tuiplay", False)) / "kernels"


def holds(start: str) -> bool:
    """Whether a key starts like this."""
    return any(folder().glob(f"{start}*.nbc"))


def load(key: str) -> bytes | None:
    """None if it is missing or damaged: damaged machine code could crash, or give wrong numbers."""
    path = folder() / f"{key}.nbc"
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    checksum, data = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
    return data if checksum == _checksum(key, data) else None


def save(key: str, data: bytes) -> None:
    home = folder()
    scratch = home / f"{os.urandom(8).hex()}.nbc"  # If it is left behind, it ages out too.
    with suppress(OSError):
        home.mkdir(0o700, parents=True, exist_ok=True)
        try:
            scratch.write_bytes(_checksum(key, data) + data)
            scratch.replace(home / f"{key}.nbc")
        finally:
            scratch.unlink(missing_ok=True)
        for stale in sorted(home.glob("*.nbc"), key=os.path.getmtime)[:-KEPT]:
            stale.unlink()


def _checksum(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).digest()
