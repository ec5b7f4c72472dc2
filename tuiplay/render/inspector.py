"""One state in full: its values, policies, visits, and how its values moved."""

import numpy as np
from rich.cells import cell_len

from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.storage import Array
from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.glyphs import BARS
from tuiplay.render.palette import BOLD
from tuiplay.render.plot import plot
from tuiplay.simulation.answers import Answer
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.taxi import names_in
from tuiplay.simulation.truth import Truth

WIDTHS = (8, 8, 10, 7, 8)
TABLE_WIDTH = 50


def draw_inspector(canvas: Canvas, frame: Frame, truth: Truth | None, state: int) -> None:
    palette, world, rule = canvas.palette, frame.setup.world, frame.setup.algorithm
    names = dict.fromkeys(each.state_name(state) for each in (world, names_in(world)))
    title = [(f"State {': '.join(names)}", palette.strong)]  # A script knows it by its number.
    closing = [("esc", palette.accent | BOLD), (" closes", palette.dim)]
    if frame.overflowed or not (frame.phase.mdp.reachable[state] or frame.visits[state].any()):
        why = "The values have overflowed." if frame.overflowed else "The agent never decides here."
        canvas.frame(title, closing).inset().paragraph(0, why, palette.dim)
        return
    exact = truth.fixed_point if truth else None
    title.append((f"  V {words.value(float(frame.values(state)))}", palette.text))
    if not world.box:
        true = words.value(exact.v[state] if exact else None)
        title.append((f"  {_aim(rule)} V {true}", palette.dim))
    draw = _draw_value if rule.follows or (rule.plans and frame.features) else _draw_actions
    draw(canvas, frame, exact, state, title, closing)


def _aim(rule: Algorithm) -> str:
    """Beside a π that is being evaluated, the optimal values would pass for that policy's own."""
    return "best" if rule.plans and not rule.predicts else "true"


def _draw_actions(
    canvas: Canvas,
    frame: Frame,
    exact: Answer | None,
    state: int,
    title: list[Span],
    closing: list[Span],
) -> None:
    """Each action's number and chances, and how that number moved."""
    palette, world, mdp = canvas.palette, frame.setup.world, frame.phase.mdp
    rule, table = frame.setup.algorithm, frame.setup.algorithm.table
    past = dict[int, Array]()
    for step, q, setup in frame.past:  # Only since its numbers have meant what they do now.
        if q.shape == frame.q.shape and setup.algorithm.table == table:
            past[step] = q[state]
        else:
            past.clear()
    count, moments = int(mdp.action_counts[state]), {**past, frame.steps: frame.q[state]}
    history = np.array(list(moments.values()), float).T
    names = [world.action_name(state, action) for action in range(count)]
    if charted := canvas.height >= count + 12:
        steps = np.array(list(moments))
        lines = tuple(Series(name, steps, history[k], k) for k, name in enumerate(names))
        plot(
            canvas.part(0, count + 3, canvas.width, canvas.height), Chart(table, "step", "", lines)
        )
        canvas = canvas.part(0, 0, canvas.width, count + 3)
    fits = max(1, canvas.height - 3)
    best_first = np.argsort(-frame.q[state, :count], kind="stable")
    footing = closing + [(f" · the best {fits} of {count} actions", palette.dim)] * (count > fits)
    inside = canvas.frame(title, footing).inset()
    listed = sorted(best_first[:fits].tolist())
    shown = words.told_apart([names[k] for k in listed], max(13, inside.width - sum(WIDTHS) - 1))
    left = max(map(cell_len, shown)) + 1
    columns = [k for k in range(len(WIDTHS)) if k != 1 or table == "Q"]  # Only Q has a true Q.
    columns = [0, 2, 3] if world.box else columns  # No point is solved, or visited twice.
    columns = [k for k in columns if k != 2 or not rule.plans]  # A planner has no behaviour.
    end = left + sum(WIDTHS[k] for k in columns)
    sparks = inside.part(end + 2, 0, 0 if charted else inside.width, inside.height)

    def cells(y: int, texts: tuple[str, ...], ink: int) -> None:
        inside.write(left, y, "".join(texts[k].rjust(WIDTHS[k]) for k in columns), ink)

    policy = "π" if rule.predicts or rule.improves else "greedy"
    headings = (policy, "backups") if rule.plans else ("target", "visits")
    cells(0, (table, f"{_aim(rule)} Q", "behaviour", *headings), palette.dim)
    span = words.counted(frame.steps - min(moments), "step", 5)
    sparks.spans(0, 0, [(f"{table} over {span}", palette.dim)])
    behaviour, target = frame.agent.behaviour(state), frame.agent.target(state)
    decimals = 4 if 0 < np.abs(frame.q[state, :count]).max() < 1 else 2
    for y, action in enumerate(listed, 1):
        ink = palette.text | BOLD * bool(frame.q[state, action] == frame.q[state].max())
        inside.write(0, y, shown[y - 1], ink)
        figures = (
            words.number(frame.q[state, action], decimals, 7),
            words.number(exact.q[state, action] if exact else None, decimals, 7),
            f"{behaviour[action]:.1%}" if frame.tells_behaviour else "–",
            f"{target[action]:.1%}" if frame.tells_target else "–",
            words.tally(frame.visits[state, action], 6),
        )
        cells(y, figures, ink)
        _draw_sparkline(sparks.part(0, y, sparks.width, 1), history[action], action)


def _draw_value(
    canvas: Canvas,
    frame: Frame,
    exact: Answer | None,
    state: int,
    title: list[Span],
    closing: list[Span],
) -> None:
    """Its value and how that moved, and the chance of each action."""
    palette, world, true = canvas.palette, frame.setup.world, exact.v[state] if exact else np.nan
    now, count = float(frame.values(state)), int(frame.phase.mdp.action_counts[state])
    below = canvas.height >= count + 12
    if below or (canvas.width >= 2 * TABLE_WIDTH and canvas.height >= 8):
        past = {step: v[state, 0] for step, v, _ in frame.past if v.shape == (len(frame.q), 1)}
        steps, values = np.array([*past.items(), (frame.steps, now)]).T
        levels = (("true V", true),) if np.isfinite(true) else ()
        chart = Chart("V", "step", "", (Series("", steps, values),), levels=levels)
        x, y = (0, count + 3) if below else (TABLE_WIDTH, 0)
        plot(canvas.part(x, y, canvas.width - x, canvas.height - y), chart)
        canvas = canvas.part(0, 0, x or canvas.width, y or canvas.height)
    pi, b, fits = frame.agent.target(state), frame.agent.behaviour(state), max(1, canvas.height - 3)
    more = [(f" · the likeliest {fits} of {count} actions", palette.dim)] * (count > fits)
    inside = canvas.frame(title, closing + more).inset()
    listed = sorted(np.argsort(-pi[:count], kind="stable")[:fits].tolist())
    left = max(6, min(24, inside.width - 30))
    names = words.told_apart([world.action_name(state, A) for A in listed], left)
    end = 22 if world.box else None  # No point is visited twice.
    inside.write(left, 0, f"{'policy π':>9}{'behaviour b':>13}{'visits':>8}"[:end], palette.dim)
    for y, (A, name) in enumerate(zip(listed, names, strict=True), 1):
        ink, visits = palette.text | BOLD * bool(pi[A] == pi.max()), frame.visits[state, A]
        inside.write(0, y, name, ink)
        inside.write(left, y, f"{pi[A]:>9.1%}{b[A]:>13.1%}{words.tally(visits, 6):>8}"[:end], ink)


def _draw_sparkline(row: Canvas, values: Array, colour: int) -> None:
    values = values[np.isfinite(values)]
    low, high = values.min(), values.max()
    decimals = 2 if 0 < max(-low, high) < 1 else 1
    ends = f" {words.number(low, decimals, 4)} to {words.number(high, decimals, 4)}"
    ends *= row.width > 20
    width = row.width - 13 * bool(ends)
    if width > 0:
        sampled = np.interp(np.linspace(0, 1, width), np.linspace(0, 1, len(values)), values)
        heights = np.rint((sampled - low) / ((high - low) or 1) * 6).astype(int)
        x = row.write(0, 0, "".join(BARS[k] for k in heights), row.palette.colour(colour))
        row.write(x, 0, ends, row.palette.dim)
