"""Drives the real playground, and saves what is on its screen. Run by `make screenshots`."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
from PIL import Image, ImageDraw, ImageFont
from rich.console import Console, Group
from rich.padding import Padding
from rich.segment import Segment
from rich.terminal_theme import MONOKAI

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

from tests.ui.driving import User, playground, trained  # noqa: E402
from tuiplay import check  # noqa: E402
from tuiplay.render.report.diagnosis import diagnosis  # noqa: E402

WIDE, TALL = 9, 18
FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
REGULAR, BOLD = (ImageFont.truetype(FONTS / f"DejaVuSansMono{b}.ttf", 15) for b in ("", "-Bold"))
DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


def photograph(user: User) -> Image.Image:
    return picture(user.app.screen._compositor.render_strips(), user.app.size.width)


def picture(strips: Sequence[Iterable[Segment]], width: int) -> Image.Image:
    image = Image.new("RGB", (width * WIDE, len(strips) * TALL))
    pen = ImageDraw.Draw(image)
    cells = [
        (column * WIDE, row * TALL, glyph, style)
        for row, strip in enumerate(strips)
        for column, (glyph, style) in enumerate((c, s.style) for s in strip for c in s.text)
    ]
    for x, y, _, style in cells:
        pen.rectangle((x, y, x + WIDE, y + TALL), style.bgcolor.get_truecolor())
    for x, y, glyph, style in (cell for cell in cells if cell[2] != " "):
        ink = style.color.get_truecolor(MONOKAI)
        if ord(glyph) >> 8 == 0x28:  # The font has no braille.
            for column, row in (dot for bit, dot in enumerate(DOTS) if ord(glyph) >> bit & 1):
                left, top = x + 1 + column * 4.5, y + 1 + row * 4.5
                pen.rectangle((left, top, left + 2, top + 2), ink)
        else:
            pen.text((x, y), glyph, ink, BOLD if style.bold else REGULAR)
    return image


async def animation() -> None:
    """SARSA learns and walks; then Q-learning does; then the two are compared."""
    frames = []
    async with playground(size=(112, 32)) as user:

        async def shoot(milliseconds: int, *keys: str) -> None:
            await user.press(*keys)
            await user.solved()
            frames.append((photograph(user), milliseconds))

        for keys in ((), ("a", "r")):
            await shoot(500, *keys)
            for episodes in (1, 2, 4, 8, 15, 20, 30, 40, 50, 60, 70, 100, 100):
                user.sim.run_episodes(episodes)
                await shoot(160, "s")
            while not user.sim.explain().terminated:
                await shoot(110, "s")
            await shoot(1500)
        await compare(user)
        frames.append((photograph(user), 4000))
    images, durations = zip(*frames, strict=True)
    images[0].save(
        HERE / "tour.gif", save_all=True, append_images=images[1:], duration=durations, loop=0
    )


async def play(user: User) -> None:
    await user.press(*"sssssss")
    await user.solved()


async def compare(user: User) -> None:
    user.session.race.speed = float("inf")
    await user.press("2")
    await user.until("paused")
    await user.press("m")
    await user.until("80%")


async def sweep(user: User) -> None:
    await user.press("3", "space")
    await user.until("done")


async def edit(user: User) -> None:
    await user.press("t", "4", "tab")
    await user.set("width", "23")
    await user.set("height", "9")
    await user.press("m", "tab", "down", "right")


async def learn(user: User) -> None:
    await user.press("5", "down", "enter", "down", "enter")
    await user.until("paused")
    await user.press("5")
    await user.until(lambda: "Working…" not in user.screen)


async def still(scene: Callable[[User], Awaitable[None]], size: tuple[int, int]) -> None:
    async with playground(trained(400), size) as user:
        await scene(user)
        photograph(user).save(HERE / f"{scene.__name__}.png", optimize=True)


async def pictured(world: str, algo: str, episodes: int, steps: int = 0) -> None:
    simulation = trained(episodes, world, algo)
    simulation.run_steps(steps)
    async with playground(simulation, (160, 48)) as user:
        await play(user)
        photograph(user).save(HERE / f"{world}.png", optimize=True)


def checked() -> None:
    """What the check says of a script that takes a time-out for the end."""
    script = (HERE.parent / "tests/checker/scripts/taxi_one_flag.py").read_text("utf-8")
    with TemporaryDirectory() as folder, chdir(folder):
        Path("taxi.py").write_text(script, "utf-8")
        shown = Group("$ tuiplay check taxi.py", "", *diagnosis(check("taxi.py")))
    rows = Console(width=96).render_lines(Padding(shown, (1, 2), style="#dddddd on #15171c"))
    picture(rows, 96).save(HERE / "check.png", optimize=True)


if __name__ == "__main__":
    checked()
    asyncio.run(animation())
    asyncio.run(still(play, (160, 48)))
    asyncio.run(pictured("blackjack", "monte-carlo-es", 500_000))
    asyncio.run(pictured("mountain-car", "sarsa", 100, steps=95))
    for scene in (compare, sweep, edit, learn):
        asyncio.run(still(scene, (112, 32)))
