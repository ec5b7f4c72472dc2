import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
def test_a_browser_can_play_and_cannot_touch_files():
    from playwright.sync_api import sync_playwright

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, frames = f"http://127.0.0.1:{port}", []
    command = [sys.executable, "-m", "tuiplay", "serve", "--port", str(port), "--world", "windy"]
    server = psutil.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)
    deadline = time.monotonic() + 40

    def shown(text):
        while text.encode() not in re.sub(
            rb"\x1b\[[\d;]*[mH]", b"", b"".join(f for f in frames if isinstance(f, bytes))
        ):
            assert time.monotonic() < deadline, text
            page.wait_for_timeout(50)

    try:
        while not (
            listening := [c.laddr for c in server.net_connections() if c.status == "LISTEN"]
        ):
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        assert listening == [("127.0.0.1", port)]
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS).new_page()
            page.route(lambda url: not url.startswith(address), lambda route: route.abort())
            page.on("websocket", lambda link: link.on("framereceived", lambda f: frames.append(f)))
            page.goto(address)
            shown("wind")
            page.focus("textarea")
            page.keyboard.type(" a")
            shown("off-policy")
            page.keyboard.type("S")
            shown("a served playground cannot")
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
    assert not list(Path().iterdir())
