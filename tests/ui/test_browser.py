"""`tuiplay serve`, on the loopback address."""

import asyncio
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import aiohttp
import psutil
import pytest

from tuiplay.cli.server import Server

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@contextmanager
def serving(*options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "tuiplay", "serve", "--port", str(port), *options]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            assert f"http://127.0.0.1:{port}" in server.stdout.readline().decode()
            yield server, port
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in (*server.children(), server):
                    process.kill()
        assert not (complaints := server.stderr.read()), complaints.decode()


class Tab:
    def __init__(self, browser, address):
        self.page, self.frames, self.requests = browser.new_page(), [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        self.page.on(
            "websocket", lambda link: link.on("framereceived", lambda f: self.frames.append(f))
        )
        self.page.goto(address)

    def wait(self, condition):
        deadline = time.monotonic() + 40
        while not condition():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(50)

    def shows(self, text):
        self.wait(lambda: text.encode() in re.sub(rb"\x1b\[[\d;]*[mH]", b"", b"".join(self.frames)))

    def says(self, text):
        self.page.get_by_text(text).wait_for()


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
def test_a_visit():
    from playwright.sync_api import sync_playwright

    with serving("--world", "windy", "--max-tabs", "1") as (server, port), sync_playwright() as p:
        listening = [c.laddr for c in server.net_connections() if c.status == "LISTEN"]
        assert listening == [("127.0.0.1", port)]
        browser = p.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        first = Tab(browser, f"http://127.0.0.1:{port}/")
        first.page.keyboard.type(" a")  # With no click, and before the playground has started.
        first.shows("wind")
        first.shows("off-policy")
        first.page.keyboard.type("S")
        first.shows("served playground")
        assert any(url.endswith(".ttf") for url in first.requests)
        assert all(url.startswith(first.page.url) for url in first.requests)

        second = Tab(browser, f"http://localhost:{port}/")
        second.says("The server is full")
        [playground] = server.children()
        playground.suspend()  # Even one that no longer listens must end with its tab.
        first.page.close()
        second.wait(lambda: not server.children())
        second.page.get_by_role("button").click()
        second.shows("wind")

        [playground] = server.children()
        server.terminate()
        second.says("The server has stopped")
        assert server.wait(10) == 0 and not playground.is_running()
    assert not list(Path().iterdir())


async def test_a_refused_socket_starts_nothing():
    with serving() as (server, port):
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as client:
            for host in (f"127.0.0.1:{port}", f"other.test:{port}"):
                headers = {"Origin": f"http://other.test:{port}", "Host": host}
                with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                    await client.ws_connect("/ws", headers=headers)
        assert not server.children()


async def test_tabs_that_leave_at_once_or_talk_nonsense_leave_nothing_behind():
    with serving() as (server, port):
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as client:
            await (await client.ws_connect("/ws")).close()
            for nonsense in ("{", '["resize", {"width": null}]'):
                async with client.ws_connect("/ws") as tab, asyncio.timeout(30):
                    await tab.send_str(nonsense)
                    while not tab.closed:
                        await tab.receive()
        assert not psutil.wait_procs(server.children(), timeout=10)[1]


@pytest.mark.parametrize(
    ("origin", "host", "admitted"),
    [
        ("http://127.0.0.1:8000", "127.0.0.1:8000", True),
        ("http://localhost:9000", "localhost:9000", True),  # A forwarded port.
        ("http://[::1]:8000", "[::1]:8000", True),
        ("http://192.0.2.7", "192.0.2.7:80", True),
        ("http://lab:8000", "lab:8000", True),
        ("https://class.test", "behind-a-proxy:8000", True),
        (None, "127.0.0.1:8000", True),
        ("http://class.test", "class.test", False),
        ("https://class.test.other.test", "127.0.0.1:8000", False),
        ("http://127.0.0.1:3000", "127.0.0.1:8000", False),  # Another program on this machine.
        ("http://rebound.test:8000", "rebound.test:8000", False),
        (None, "rebound.test:8000", False),
        ("null", "127.0.0.1:8000", False),
        ("http://[:x", "127.0.0.1:8000", False),
    ],
)
def test_origins(origin, host, admitted):
    assert Server([], "lab", "https://Class.test:443/rl/", 1).admits(origin, host) is admitted


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = ["-m", "tuiplay", "serve", "--port", str(taken.getsockname()[1])]
        done = subprocess.run([sys.executable, *command], capture_output=True, timeout=60)
    assert done.returncode == 1 and done.stderr.count(b"\n") == 1
    assert b"cannot listen" in done.stderr and not done.stdout


def test_an_address_that_is_none(cli):
    status, _, err = cli("serve --url class.test:8000")
    assert status == 2 and "not an address" in err
