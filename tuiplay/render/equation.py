"""The last update as its equation, with the real numbers, in each algorithm's own terms."""

import math
import re
import textwrap

from tuiplay.engine.core.algorithm import built_in
from tuiplay.engine.core.record import Record
from tuiplay.engine.core.sums import given, number
from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span, first_that_fits, width_of
from tuiplay.render.palette import BOLD, Palette
from tuiplay.simulation.frame import Frame

WELCOME = "Press space to play, s for one step, or a for another algorithm."
WAITING = "This step's update waits for A′: the action that you take next."
TARGET_AND_RESULT = re.compile(r"(?<=\[ )(.+)(?= − \S+ \])|(?<== )(−?\d\S*)(?=$|  )")


def draw_equation(canvas: Canvas, frame: Frame) -> None:
    palette, record, algorithm = canvas.palette, frame.learning, frame.setup.algorithm
    current = record and not frame.waiting
    footing = first_that_fits(_targets(frame, palette) if current else [], canvas.width - 4)
    inside = canvas.frame(_what_happened(frame, palette, canvas.width - 4), footing).inset()

    def rows(lines: list[str]) -> list[str]:
        return [row for line in lines for row in _wrapped(line, inside.width)]

    first, *notes = explanation(frame)
    sums = [highlighted(row, palette) for row in rows([first])]
    rules = [[(row, palette.dim)] for row in rows(algorithm.formulas)]
    values = _next_values(record, algorithm.table, inside) if record and current else []
    values = [] if algorithm.only_v else values
    # The numbers come first, and then whichever of the other parts fit whole.
    said: list[list[Span]] = []
    for wrapped in (rows([line]) for line in notes):
        if len(sums) + len(said) + len(wrapped) <= inside.height:
            said += ([(row, palette.dim)] for row in wrapped)
    room = inside.height - len(sums) - len(said)
    if len(rules) > room:  # One row of the first, which shows where it is cut.
        rules = [[(algorithm.formulas[0], palette.dim)]] if room > 0 and not said else []
    values = values if len(values) <= room - len(rules) else []
    parts = (rules, sums, said, values) if inside.height > 2 else (sums, said, rules)
    for y, line in enumerate(line for part in parts for line in part):
        inside.spans(0, y, line)


def explanation(frame: Frame) -> list[str]:
    record = frame.learning
    if record is None:
        return [
            WAITING if frame.waiting else "Press s to see an update." if frame.steps else WELCOME
        ]
    if any(math.isnan(each.before) for each in record.updates[:1]):
        return ["Since the overflow this value is no number (NaN), and no update can mend that."]
    lines = frame.setup.algorithm.explain(record) or record.plainly()
    lines[0] += _factors(record)
    at = 1 + frame.setup.algorithm.has("window")  # After its return, if it has one.
    at = len(lines) if frame.setup.algorithm.has("guess") else at  # TDC's correction matters more.
    lines = [*lines[:at], *_weights(record, frame), *lines[at:]]
    return [f"The step before: {lines[0]}", WAITING] if frame.waiting else lines


def _factors(record: Record) -> str:
    """Off-policy and with features, α is multiplied by two things that show as one number."""
    if not record.updates or "ratio" not in record.notes:
        return ""
    update, rho = record.updates[0], record.notes["ratio"][-1]
    if update.gain == 1 or rho in (0, 1) or not math.isclose(update.weight, rho * update.gain):
        return ""
    return f"  ({given(update.weight)} = ρ {given(rho)} × x·x {given(update.gain)})"


def _weights(record: Record, frame: Frame) -> list[str]:
    """What lies behind the change in the first value, if that was a step along its features."""
    if not (features := frame.features) or not record.updates:
        return []
    update, rule = record.updates[0], frame.setup.algorithm
    if not rule.has("window") and (len(record.updates) > 1 or rule.has("lam")):
        scaled = update.step_size and update.gain != 1 and not rule.has("lam")
        return [
            f"A value moves x·x times as far as the step, and x·x is {given(update.gain)}."
        ] * bool(scaled)
    plain = math.isclose(update.after - update.before, update.step_size * update.error)
    if not plain or update.notes.get("written") or not update.step_size:
        return []
    size, error = given(update.step_size), number(update.error)
    if not features.binary:
        size = given(update.step_size / update.gain)
        weights = f"The {features.count:,} weights move by {(size * error).text} × x(S)"
        return [f"{weights}, and x·x is {given(update.gain)}."]
    if features.active == 1:
        return [f"One weight moves, for all of the {features.kind[:-1]} alike."]
    share = (size / given(features.active) * error).worked
    return [f"Each of {features.active} active weights moves by {share}."]


def highlighted(line: str, palette: Palette) -> list[Span]:
    """Picks out the target and the result in a sum."""
    inks = (palette.text, palette.accent | BOLD, palette.strong)
    parts = TARGET_AND_RESULT.split(line)
    return [(text, inks[k % 3]) for k, text in enumerate(parts) if text]


def _wrapped(line: str, width: int) -> list[str]:
    if len(line) > width:
        line = line.replace(" × ", "×")
    return textwrap.wrap(line, max(3, width), subsequent_indent="  ", break_long_words=False)


def _what_happened(frame: Frame, palette: Palette, width: int) -> list[Span]:
    title = [("Last step" if frame.waiting else "Last update", palette.strong)]
    if (last := frame.last) is None:
        return title
    name = frame.names.state_name
    if frame.setup.algorithm.plans:
        ended = [(" · the sweep's last", palette.good)] * last.terminated
        return [("Last backup", palette.strong), (f"  {name(last.state)}", palette.text), *ended]
    action = frame.setup.world.action_name(last.state, last.action)
    kind = ("exploratory", palette.glow | BOLD) if last.exploratory else ("greedy", palette.dim)
    onward = not (last.terminated and last.next_state == last.state)
    onward &= not frame.setup.world.box or 2 * len(name(last.state)) + 46 <= width
    rest = [(" · ", palette.dim), kind] * (not frame.setup.algorithm.follows)
    rest.append((f" · reward {words.plain(last.reward)}", palette.dim))
    if last.fell:
        rest.append((" · fell!", palette.danger | BOLD))
    if frame.setup.world.bandit:
        return [*title, (f"  {action}", palette.text), *rest]
    if last.terminated or last.truncated:
        rest.append((" · ended" if last.terminated else " · time-out", palette.good))
    move = f"  {name(last.state)} {action}"
    moves = move + f" → {name(last.next_state)}" * onward, move
    forms = [[*title, (each, palette.text), *rest] for each in moves]
    return [*first_that_fits(forms, width)] or forms[-1]


def _targets(frame: Frame, palette: Palette) -> list[list[Span]]:
    assert frame.learning
    spans: list[Span] = []
    for name, target in frame.learning.targets.items():
        own = name == frame.setup.algorithm.name
        spans.append((f"  {built_in(name).title} ", palette.text if own else palette.dim))
        spans.append((number(target).text, palette.accent | BOLD if own else palette.text))
    if not spans or frame.own_policy or frame.setup.algorithm.table != "Q":
        return []
    if frame.setup.world.bandit:  # Every target is the reward.
        return []
    return [[("one-step targets", palette.dim), *spans], [("targets", palette.dim), *spans]]


def _next_values(record: Record, table: str, room: Canvas) -> list[list[Span]]:
    palette, width = room.palette, room.width
    if record.transition.terminated:
        return []
    rows = [[(f"{table}(S′, ·)", palette.dim)]]
    for action, amount in enumerate(record.next_values):
        chosen = action == record.next_action
        name = record.world.action_name(record.transition.S2, action)
        entry = [
            (f"  {'A′ = ' * chosen}{name} ", palette.text if chosen else palette.dim),
            (number(amount).text, palette.text | BOLD * chosen),
        ]
        if width_of([*rows[-1], *entry]) > width:
            rows.append([])
        rows[-1] += entry
    return rows
