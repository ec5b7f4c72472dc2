"""The web server: one page, and a playground process behind each open tab."""

import asyncio
import ipaddress
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from subprocess import PIPE
from typing import Any
from urllib.parse import urlsplit

import click
from aiohttp import WSCloseCode, WSMsgType, web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

MAX_CELLS_ACROSS = 1000
POLICY = "default-src 'self' 'unsafe-inline' data:; frame-ancestors 'self'"
"""The page may use no other host, and no other host may frame it."""


class Server:
    def __init__(self, command: Sequence[str], host: str, url: str | None, max_tabs: int) -> None:
        self.command, self.host, self.url, self.max_tabs = command, host, url, max_tabs
        self.tabs: set[web.WebSocketResponse] = set()

    def run(self, port: int) -> None:
        app = web.Application()
        app.router.add_get("/", self._page)
        app.router.add_get("/ws", self._tab)
        app.router.add_static("/static", str(files("textual_serve") / "static"))
        app.on_shutdown.append(self._close_tabs)
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        address = self.url or (
            f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
        )
        ready = f"Serving the playground at {address}  (Ctrl-C stops it)"
        try:
            web.run_app(app, host=self.host, port=port, print=lambda _: click.echo(ready))
        except OSError as error:
            raise OSError(f"cannot listen on {self.host}, port {port}: {error.strerror}") from None

    def admits(self, origin: str | None, host: str) -> bool:
        """Whether the page that opens a socket is ours. Only browsers send an Origin."""
        try:
            page = _site(origin or f"http://{host}")
            if self.url and page == _site(self.url):
                return True
            if page != _site(f"http://{host}"):
                return False
            # Agreeing with Host is not enough: whoever owns a name can point it at this machine.
            return page[1] in ("localhost", self.host.lower()) or bool(
                ipaddress.ip_address(page[1])
            )
        except ValueError:
            return False

    async def _page(self, request: web.Request) -> web.Response:
        page = (files("tuiplay.cli") / "page.html").read_text("utf-8")
        headers = {"Content-Security-Policy": POLICY}
        return web.Response(text=page, content_type="text/html", headers=headers)

    async def _tab(self, request: web.Request) -> web.WebSocketResponse:
        if not self.admits(request.headers.get("Origin"), request.host):
            raise web.HTTPForbidden(text="This page is not the playground's own: see --url.")
        # Compressing is a task of its own, which prints a traceback if the tab closes meanwhile.
        socket = web.WebSocketResponse(heartbeat=15, compress=False)
        await socket.prepare(request)
        if len(self.tabs) >= self.max_tabs:
            full = f"The server is full (limit: {self.max_tabs}). Close another tab, "
            full += "or start it with a higher --max-tabs."
            await socket.close(code=WSCloseCode.TRY_AGAIN_LATER, message=full.encode())
            return socket
        self.tabs.add(socket)
        try:
            # Nonsense, or a lost connection, ends its own tab.
            with suppress(ValueError, LookupError, TypeError, ConnectionError):
                await _Playground(self.command, socket).follow(_size(request.query))
        finally:
            self.tabs.remove(socket)
        return socket

    async def _close_tabs(self, app: web.Application) -> None:
        await asyncio.gather(*(tab.close(message=b"The server has stopped.") for tab in self.tabs))


class _Playground(AppService):  # type: ignore[misc]
    """A process that lives exactly as long as its socket."""

    def __init__(self, words: Sequence[str], socket: web.WebSocketResponse) -> None:
        links = {"write_bytes": socket.send_bytes, "write_str": socket.send_str}
        super().__init__("", **links, close=socket.close, download_manager=DownloadManager())
        self.words, self.socket = words, socket

    async def follow(self, size: tuple[int, int]) -> None:
        # With no shell in between, there is nothing to quote and the process to end is this one.
        self._process = process = await asyncio.create_subprocess_exec(
            *self.words, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=self._build_environment(*size)
        )
        self._stdin = process.stdin
        relays = [asyncio.create_task(each) for each in (self.run(), self._relay_input())]
        try:
            for relay in (await asyncio.wait(relays, return_when=asyncio.FIRST_COMPLETED))[0]:
                relay.result()
        finally:
            for relay in relays:
                relay.cancel()
            with suppress(ProcessLookupError):
                process.kill()  # It has nothing to save, and may be too busy to listen.
            await asyncio.gather(*relays, return_exceptions=True)
            await process.communicate()

    async def _relay_input(self) -> None:
        async for message in self.socket:
            match message.json() if message.type is WSMsgType.TEXT else None:
                case ["stdin", str(keys)]:
                    await self.send_bytes(keys.encode())
                case ["resize", dict(size)]:
                    await self.set_terminal_size(*_size(size))
                case ["focus" | "blur" as change]:
                    await self.send_meta({"type": change})


def _size(given: Any) -> tuple[int, int]:
    sides = int(given.get("width", 80)), int(given.get("height", 24))
    width, height = (min(max(side, 1), MAX_CELLS_ACROSS) for side in sides)
    return width, height


def _site(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    return (
        parts.scheme,
        parts.hostname or "",
        parts.port or (443 if parts.scheme == "https" else 80),
    )
