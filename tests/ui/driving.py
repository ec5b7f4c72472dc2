"""Using the playground as a person does: by what is on the screen."""

import asyncio
import math
import time
from contextlib import asynccontextmanager

from textual import events
from textual.geometry import Size

import tuiplay
from tuiplay.ui.app import Playground
from tuiplay.ui.state import learners

learners.PATIENCE = 30  # On a busy machine too, a key has had its effect when it returns.
SIZES = [(80, 24), (160, 48)]


def is_busy(node):
    """Whether a part of the app has a message to handle, or is still handling one."""
    queue = node._message_queue
    return node.is_running and not (queue.empty() and queue.ready_event._waiters)


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.session = pilot, pilot.app, pilot.app.session

    @property
    def sim(self):
        return self.session.player.simulation

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def messages(self):
        return " ".join(each.message for each in self.app._notifications)

    async def settle(self):
        # Pilot's own pause waits for the process to go idle, which takes long and, with a worker
        # thread running, always times out.
        quiet, deadline = 0, time.monotonic() + 40
        while quiet < 3 and not self.app._exception:
            assert time.monotonic() < deadline
            await asyncio.sleep(0)
            quiet = 0 if any(map(is_busy, (self.app, *self.app._registry))) else quiet + 1
        if getattr(self.app.screen, "_loading", False):
            await asyncio.sleep(0.005)
            await self.settle()
        self.app.screen._on_timer_update()

    async def press(self, *keys):
        for key in keys:
            name = NAMES.get(key, key)
            self.app.post_message(
                events.Key(name, key if len(key) == 1 else " " if key == "space" else None)
            )
            await self.settle()

    async def type(self, text):
        await self.press(*text, "enter")

    async def until(self, condition):
        begun = time.monotonic()
        while not (condition in self.screen if isinstance(condition, str) else condition()):
            waited = time.monotonic() - begun
            assert waited < 40, self.screen
            await asyncio.sleep(min(0.002 + waited / 8, 0.1))
        await self.settle()

    async def paused(self):
        """The learners go on to where they pause, without the rest that they take between ticks."""
        page, deadline = self.app.page, time.monotonic() + 80
        if page.MODE == "compare":
            self.session.race.speed = math.inf
        while page.learners.playing:
            assert time.monotonic() < deadline, self.screen
            for _ in range(8):
                page.learners.tick()
            page.wake()
            await self.settle()
        await self.until("· paused")

    async def resize(self, *size):
        """Pilot's own ends with its pause."""
        self.app._driver._size = size = Size(*size)
        self.app.post_message(events.Resize(size, size))
        await self.settle()
        await self.until(lambda: self.app._resize_timer is None)

    async def solved(self):
        page = self.app.page
        await self.until(
            lambda: not page._solving and page.is_solved and page.frame.steps == self.sim.steps
        )

    def find(self, text):
        assert text in self.screen, self.screen
        return next((line.index(text), y) for y, line in enumerate(self.lines) if text in line)

    async def mouse(self, kind, x, y, button=1):
        self.app.post_message(kind(None, x, y, 0, 0, button, False, False, False))
        await self.settle()

    async def drag(self, *points, button=1):
        await self.mouse(events.MouseDown, *points[0], button)
        for point in points[1:]:
            await self.mouse(events.MouseMove, *point, button)
        await self.mouse(events.MouseUp, *points[-1], button)

    async def click(self, text, right=0):
        x, y = self.find(text)
        await self.drag((x + right, y))

    def cell(self, panel, state):
        picture = self.app.page.panels[panel]
        x, y = picture.drawn.middle(state)
        return picture.area.x + 1 + x, picture.area.y + 1 + y

    def apply(self, control, value):
        self.app.page.apply(control, value)
        self.app.page.wake()

    async def pick(self, control):
        for _ in self.app.page.controls.controls:
            if self.app.page.controls.current.name != control:
                await self.press("down")
        assert self.app.page.controls.current.name == control

    async def set(self, control, text):
        await self.pick(control)
        await self.press("enter")
        await self.type(text)


NAMES = {
    "?": "question_mark",
    ":": "colon",
    ",": "comma",
    ".": "full_stop",
    "+": "plus",
    "-": "minus",
    " ": "space",
}


def trained(episodes, *setup, **settings):
    simulation = tuiplay.Simulation(*setup, **settings)
    simulation.run_episodes(episodes)
    return simulation


@asynccontextmanager
async def playground(simulation=None, size=(80, 24), **options):
    async with Playground(simulation, **options).run_test(size=size) as pilot:
        user = User(pilot)
        await user.settle()
        yield user
