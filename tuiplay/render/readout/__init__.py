"""The panel of figures beside a learner.

Each kind of rule has a module with a `draw`, which is imported when such a rule is first shown.
"""

from importlib import import_module

from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.palette import Palette
from tuiplay.render.readout.rows import behaviour_words, can_fall
from tuiplay.rules.fit import has_endings
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth


def policy_words(frame: Frame) -> str:
    if frame.setup.algorithm.starts_elsewhere:
        return "exploring starts"
    if frame.setup.algorithm.plans:
        from tuiplay.render.readout.planning import progress_of

        return progress_of(frame) or str(vars(frame.settings).get("backups", "synchronous"))
    return "on-policy" if frame.on_policy else "off-policy"


def draw_readout(canvas: Canvas, frame: Frame, truth: Truth | None, stale: bool = False) -> None:
    """A `stale` truth is of another step than the frame."""
    palette, gamma = canvas.palette, frame.settings.gamma
    # Figures that were solved for other settings must not stand beside these.
    known = truth if truth and truth.setup is frame.setup else Truth(frame.phase.mdp, frame.setup)
    kind, name = _kind(frame, canvas.width >= 26 + 10 * (gamma < 1))
    title = [(name, palette.strong)]
    if kind != "bandit":  # Its figures need no solver, and nothing follows a pull.
        title += [(" · out of date", palette.accent)] * (stale and known is truth)
        title += [(f" · γ {words.plain(gamma)}", palette.dim)] * (gamma < 1)
    mishaps = [] if kind in ("bandit", "planning") else _mishaps(frame, palette)
    inside = canvas.frame(title, mishaps).inset()
    if frame.overflowed:
        inside.paragraph(0, "The values have overflowed.", palette.danger)
    else:
        import_module(f"{__name__}.{kind}").draw(inside, frame, known)


def _kind(frame: Frame, wide: bool) -> tuple[str, str]:
    """Its module, and its title."""
    rule = frame.setup.algorithm
    if rule.follows:
        return (
            "prediction",
            "Off-policy prediction" if wide and not frame.on_policy else "Prediction",
        )
    if frame.setup.world.bandit:
        return "bandit", words.capital(behaviour_words(frame))
    if rule.plans:
        return "planning", "Planning"
    if rule.differential:
        return "rates", "Reward per step"
    return "control", policy_words(frame).capitalize()


def _mishaps(frame: Frame, palette: Palette) -> list[Span]:
    falls = words.counted(frame.falls, "fall", 4 if frame.truncations else 9)
    spans = [(falls, palette.danger)] * can_fall(frame)
    if frame.truncations and has_endings(frame.setup.world):
        late = words.counted(frame.truncations, "time-out", 4)
        if frame.setup.world.lasting:  # There a time-out is what it strives for.
            late = f"{words.tally(frame.truncations, 4)} lasted"
        spans.append((", " * bool(spans) + late, palette.dim))
    return spans
