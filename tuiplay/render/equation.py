"""The last update as its equation, with the real numbers, in each algorithm's own terms."""

from tuiplay.engine.algorithm import Algorithm, built_in
from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span, first_that_fits
from tuiplay.render.palette import BOLD, Palette
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.step import Learning, Update

WELCOME = "Press space to play, s for one step, or a for another algorithm."


def draw_equation(canvas: Canvas, frame: Frame) -> None:
    palette, learning = canvas.palette, frame.learning
    targets = _targets(frame, palette) if learning else []
    footing = first_that_fits(targets, canvas.width - 4)
    inside = canvas.frame(_what_happened(frame, palette), footing).inset()
    algorithm = frame.setup.algorithm
    if learning:
        numbers, note = _explained(frame, learning, palette)
    elif frame.waiting:
        numbers = [("The update waits for A′: the action that you take next.", palette.text)]
        note = formulas(algorithm)[0]
    else:
        numbers = [(WELCOME if frame.steps == 0 else "Press s to see an update.", palette.text)]
        note = formulas(algorithm)[0]
    lines = [numbers, [(note, palette.dim)]]
    if inside.height > 2:
        rules = [[(line, palette.dim)] for line in formulas(algorithm) if line != note]
        lines = [*rules, *lines[::-1]] if note in formulas(algorithm) else [*rules, *lines]
        if learning and not learning.transition.terminated:
            lines.append(_next_values(frame, learning, palette))
        lines = lines[-inside.height :]
    for y, line in enumerate(lines):
        inside.spans(0, y, line)


def formulas(algorithm: Algorithm) -> list[str]:
    """The second paragraph of an algorithm's docstring is its equation."""
    paragraphs = (algorithm.module.__doc__ or "").strip().split("\n\n")
    return paragraphs[1].splitlines() if len(paragraphs) > 1 else [algorithm.summary]


def _what_happened(frame: Frame, palette: Palette) -> list[Span]:
    title = [("Last update", palette.text | BOLD)]
    if frame.last is None:
        return title
    world, last, learning = frame.setup.world, frame.last, frame.learning
    S, A, R, S2, fell, explored = (
        (t.S, t.A, t.R, t.S2, t.fell, t.explored)
        if learning and (t := learning.transition)
        else (last.state, last.action, last.reward, last.next_state, last.fell, last.exploratory)
    )
    move = f"  {world.state_name(S)} {world.action_name(S, A)} → {world.state_name(S2)}"
    kind = ("exploratory", palette.glow | BOLD) if explored else ("greedy", palette.dim)
    title += [(move, palette.text), (" · ", palette.dim), kind]
    title.append((f" · reward {words.plain(R)}", palette.dim))
    if fell:
        title.append((" · fell!", palette.danger | BOLD))
    if last.terminated or last.truncated:
        title.append((" · ended" if last.terminated else " · time-out", palette.good))
    return title


def _targets(frame: Frame, palette: Palette) -> list[list[Span]]:
    assert frame.learning
    spans: list[Span] = []
    for name, target in frame.learning.targets.items():
        own = name == frame.setup.algorithm.name
        spans.append((f"  {built_in(name).title} ", palette.text if own else palette.dim))
        spans.append((_n(target), palette.accent | BOLD if own else palette.text))
    return [[("one-step targets", palette.dim), *spans], [("targets", palette.dim), *spans]]


def _next_values(frame: Frame, learning: Learning, palette: Palette) -> list[Span]:
    spans, world = [("Q(S′, ·)", palette.dim)], frame.setup.world
    for action, amount in enumerate(learning.next_values):
        chosen = action == learning.next_action
        name = world.action_name(learning.transition.S2, action)
        spans.append((f"   {'A′ = ' * chosen}{name} ", palette.text if chosen else palette.dim))
        spans.append((_n(amount), palette.text | BOLD * chosen))
    return spans


def _n(amount: float) -> str:
    return words.number(amount, 3 if 0 < abs(amount) < 1 else 2)


def _bracketed(amount: float) -> str:
    return f"({_n(amount)})" if _n(amount).startswith("−") else _n(amount)


def _update(name: str, update: Update, target: str, palette: Palette) -> list[Span]:
    return [
        (f"{name} ← {_n(update.before)} + {words.plain(update.step_size)} × [ ", palette.text),
        (target, palette.accent | BOLD),
        (f" − {_bracketed(update.before)} ] = ", palette.text),
        (_n(update.after), palette.route | BOLD),
    ]


def _explained(frame: Frame, learning: Learning, palette: Palette) -> tuple[list[Span], str]:
    algorithm, updates = frame.setup.algorithm, learning.updates
    if "window" in algorithm.reads:
        return _n_step(frame, learning, palette)
    if not updates:
        return [("No value changed.", palette.text)], formulas(algorithm)[0]
    if "traces" in algorithm.reads:
        return _with_traces(frame, learning, palette)
    own, note = updates[0], formulas(algorithm)[0]
    name = "Q" + ("", "₁", "₂")[learning.table]
    if learning.transition.terminated:
        note = "The episode has ended, so nothing follows: the target is the reward alone."
    elif learning.table:
        note = f"{name} picked the best next action, and Q{'₂₁'[learning.table - 1]} valued it."
    if "model" in algorithm.reads and len(updates) > 1:
        most = max(updates[1:], key=lambda each: abs(each.after - each.before))
        note = (
            f"Then {len(updates) - 1} replayed; the largest: {_pair(frame, most)} {_change(most)}"
        )
        note += ", bonus included" * ("kappa" in algorithm.reads)
    return _update(name, own, _one_step_target(frame, learning, own.target), palette), note


def _one_step_target(frame: Frame, learning: Learning, target: float) -> str:
    reward, gamma = learning.transition.R, frame.setup.settings.gamma
    if frame.setup.algorithm.source is not None:  # Its parts are unknown.
        return _n(target)
    if learning.transition.terminated or gamma == 0:
        return words.plain(reward)
    return f"{words.plain(reward)} + {words.plain(gamma)} × {_bracketed((target - reward) / gamma)}"


def _pair(frame: Frame, update: Update) -> str:
    world = frame.setup.world
    return f"{world.state_name(update.state)} {world.action_name(update.state, update.action)}"


def _change(update: Update) -> str:
    return f"{_n(update.before)} → {_n(update.after)}"


def _n_step(frame: Frame, learning: Learning, palette: Palette) -> tuple[list[Span], str]:
    reads, steps, updates = frame.setup.algorithm.reads, learning.waiting, learning.updates
    if not updates:
        until = f"{frame.setup.settings.n} are needed" if "n" in reads else "the episode has to end"
        waiting = f"No update yet: {words.counted(steps, 'step')} in the window, and {until}."
        return [(waiting, palette.text)], formulas(frame.setup.algorithm)[0]
    rewards = ", ".join(map(words.plain, learning.rewards)) + ", …" * (
        steps > len(learning.rewards)
    )
    if "greedy_probability" in reads:
        levels = words.counted(steps, "level")
        note = f"G backs up {levels} (rewards {rewards}), with max Q past a non-greedy A′"
    else:
        tail = (
            ""
            if learning.transition.terminated
            else f" and Q(S′, A′) {_n(learning.next_values[learning.next_action or 0])}"
        )
        note = f"G discounts {words.counted(steps, 'reward')} ({rewards}){tail}"
    note += f"; {steps - 1} more updated" * (len(updates) > 1)
    return _update(
        f"Q {_pair(frame, updates[0])}", updates[0], f"G {_n(updates[0].target)}", palette
    ), note


def _with_traces(frame: Frame, learning: Learning, palette: Palette) -> tuple[list[Span], str]:
    t, updates, settings = learning.transition, learning.updates, frame.setup.settings
    own = next((each for each in updates if (each.state, each.action) == (t.S, t.A)), updates[-1])
    numbers = [
        ("δ = ", palette.text),
        (_one_step_target(frame, learning, own.target), palette.accent | BOLD),
        (f" − {_bracketed(own.before)} = {_n(own.error)}   Q {_n(own.before)} → ", palette.text),
        (_n(own.after), palette.route | BOLD),
    ]
    fade = words.plain(settings.gamma * settings.lam)
    moved = words.counted(len(updates), "pair")
    note = f"{moved} moved by α δ z; each trace z then fades by γλ = {fade}"
    if "cut" in frame.setup.algorithm.reads and t.explored:
        note = "The action was not greedy, so the older traces were cut: one pair moved."
    return numbers, note
