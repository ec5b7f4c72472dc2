"""Slow work, off the thread that answers keys."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from textual.dom import DOMNode

T = TypeVar("T")

# Not asyncio's own pool, as in Textual's thread workers: quitting would wait for that.
_threads = ThreadPoolExecutor()


def aside(node: DOMNode, work: Callable[[], T], then: Callable[[Callable[[], T]], object]) -> None:
    """`then` runs on the UI's thread, unless `node` has been closed by then.

    It is given a function that returns the result, or raises what `work` raised.
    """

    async def both() -> None:
        future = asyncio.get_running_loop().run_in_executor(_threads, work)
        await asyncio.wait([future])
        then(future.result)

    node.run_worker(both)  # type: ignore[arg-type]  # A coroutine might never be awaited.
