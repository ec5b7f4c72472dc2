"""Reads the figures off the screen, and holds each to a value that is worked out here."""

import re
from collections import Counter
from functools import lru_cache, partial

import numpy as np
from scipy import stats

import tuiplay
from tuiplay.engine.features.sets import features_of
from tuiplay.render.grid.cells import Cells

NUMBER = r"−?(?:\d[\d,]*\.?\d*|\.\d+)(?:e[-−+]?\d+)?[kMGT]?"
UNITS = {"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}
LARGEST = 500
"""States of a world that is solved here, with dense matrices."""


def read(text):
    """The number, and half a unit of its last digit."""
    unit = UNITS.get(text[-1], 1)
    text = text.replace("−", "-").replace(",", "").rstrip("kMGT")
    digits, _, exponent = text.partition("e")
    last = int(exponent or 0) - len(digits.partition(".")[2])
    return float(text) * unit, unit * 10.0**last / 2


@lru_cache(maxsize=2)
def dense(mdp):
    """The chance of going on from each state and action to each state, and the mean reward."""
    P = np.zeros((mdp.states, mdp.actions, mdp.states))
    R = np.zeros((mdp.states, mdp.actions))
    np.add.at(P, (mdp.state, mdp.action, mdp.next_state), mdp.probability * ~mdp.terminated)
    np.add.at(R, (mdp.state, mdp.action), mdp.probability * mdp.reward)
    return P, R


def values(mdp, policy, gamma, limit=2**40):
    """Each state's return within so many steps, by doubling."""
    (P, R), policy = dense(mdp), np.where(mdp.available, policy, 0)
    P, R = gamma * np.einsum("sa,sat->st", policy, P), (policy * R).sum(axis=1)
    v = np.zeros(mdp.states)
    while limit and P.max() > 1e-30:
        v, limit = R + P @ v if limit % 2 else v, limit // 2
        P, R = P @ P, R + P @ R
    return R if limit else v


@lru_cache(maxsize=8)
def best(mdp, epsilon, gamma, limit):
    (P, R), v = dense(mdp), np.zeros(mdp.states)
    for _ in range(limit):
        q = R + gamma * (P.reshape(-1, mdp.states) @ v).reshape(R.shape)
        top, mean = q.max(1, where=mdp.available, initial=-np.inf), q.mean(1, where=mdp.available)
        v, before = (1 - epsilon) * top + epsilon * mean, v
        if abs(v - before)[mdp.reachable].max() < 1e-11:
            break
    return v


def greedy(mdp, q, epsilon=0.0):
    ties = q == q.max(axis=1, keepdims=True)
    shares = (each / each.sum(axis=1, keepdims=True) for each in (ties, mdp.available))
    return (1 - epsilon) * next(shares) + epsilon * next(shares)


def recent(sim, row):
    """Rows are the return, steps, falls and the discounted return, which is at the present γ."""
    known, step, past = [], round(sim.curve.total("steps")), sim.learner.timeline
    for episode in sim.curve.recent.T[::-1][:100]:
        began = step - int(episode[1])
        later = [k for k, (at, _, _) in enumerate(sim.history()) if at > began]
        if row == 3 and any(
            past.setup_after(k).settings.gamma != sim.settings.gamma for k in later
        ):
            break
        known, step = known + [episode[row]] * (not np.isnan(episode[0] + episode[row])), began
    return sum(known) / len(known) if known else np.nan


def heading_for(sim):
    """The values of a rule that predicts or plans."""
    mdp, gamma = sim.phase.mdp, sim.settings.gamma
    if sim.setup.algorithm.predicts:
        return values(mdp, sim.setup.given_policy, gamma)
    return best(mdp, 0, gamma, 10**5)


def weighted_error(sim, fitted=""):
    """√VE of its own values, or else of the features' "best" fit or their "TD" fixed point."""
    mdp, gamma, true = sim.phase.mdp, sim.settings.gamma, heading_for(sim)
    P, R = dense(mdp)
    acting = vars(sim.settings).get("behaviour", "follow")
    acting = sim.settings.policy if acting == "follow" else acting
    pi, b = (
        np.maximum(sim.setup.but(policy=k).given_policy, 0) for k in (sim.settings.policy, acting)
    )
    # Visits, with a leak so slight that it only matters where episodes never end.
    mu = np.linalg.solve(np.eye(mdp.states) - (1 - 1e-9) * np.einsum("sa,sat->ts", b, P), mdp.start)
    mu, v = mu / mu.sum(), sim.v
    if fitted:
        X = features_of(sim.world, sim.settings).matrix().toarray()
        onward, paid = gamma * np.einsum("sa,sat->st", pi, P) @ X, (pi * R).sum(axis=1)
        change, target = (X, true) if fitted == "best" else (X - onward, paid)
        v = X @ np.linalg.lstsq((X.T * mu) @ change, (X.T * mu) @ target)[0]
    return np.sqrt(mu @ (v - true) ** 2)


def in_cells(sim, view):
    """The number that belongs in each cell of a map; None if that is not worked out here."""
    rule, mdp, settings = sim.setup.algorithm, sim.phase.mdp, sim.settings
    if view == "visits":
        return sim.visits.max(axis=1) if sim.setup.algorithm.plans else sim.visits.sum(axis=1)
    if view in ("arrows", "state values"):
        return sim.v
    if mdp.states > LARGEST or rule.differential or rule.source:
        return None
    if rule.follows or rule.plans:
        true = best(mdp, 0, settings.gamma, 10**5) if view == "best at this ε" else heading_for(sim)
    elif sim.setup.uses("epsilon") and settings.epsilon_schedule != "visits":
        own = vars(settings).get("target_epsilon")
        target = 0 if rule.greedy_target else sim.epsilon if own is None else own
        true = best(mdp, sim.epsilon if view == "best at this ε" else target, settings.gamma, 10**5)
    else:
        return None
    return sim.v - true if view == "error" else true


def readout_of(sim):
    """Patterns for the readout's labels, and how to get the figure that belongs to each."""
    rule, world, mdp, settings = sim.setup.algorithm, sim.world, sim.phase.mdp, sim.settings
    gamma, limit = settings.gamma, settings.max_steps
    if world.bandit and not rule.follows:
        true, pulls = sim.true_values, sim.visits[0]
        return {
            r"best arm(?: \(\d+\))?(?: is worth)?": true.max,
            "regret so far": lambda: true.max() * sim.steps - pulls @ true,
            "has earned, last 100|earned": lambda: recent(sim, 0),
        }
    if rule.differential:
        return {"per step, last 100 episodes|earns": lambda: recent(sim, 0) / recent(sim, 1)}
    found = {"has earned, last 100|has earned, any start|earns|anywhere": lambda: recent(sim, 3)}
    if world.box:
        return found | {"steps, last 100(?: episodes)?": lambda: recent(sim, 1)}
    if world.stepped or mdp.states > LARGEST or not np.isfinite(sim.v).all():
        return found
    start = mdp.start
    found["predicts(?: for the start|, with no step limit)?|V of the start"] = lambda: start @ sim.v
    if rule.follows or rule.plans:
        true = partial(heading_for, sim)
        return found | {
            "its (?:weighted )?error √VE": partial(weighted_error, sim),
            "best fit, the features' limit|features' best fit": partial(
                weighted_error, sim, "best"
            ),
            r"at TD\(0\)'s fixed point|TD\(0\) fixed point": partial(weighted_error, sim, "TD"),
            "(?:true|optimal) value of the start|true": lambda: start @ true(),
            "RMS error(?: of V)?": lambda: np.sqrt(np.mean((sim.v - true())[mdp.reachable] ** 2)),
        }
    found["greedy return(?:, undiscounted)?|its return, undiscounted|greedy, no discount"] = (
        lambda: start @ values(mdp, greedy(mdp, sim.q), 1, limit)
    )
    plain = sim.setup.uses("epsilon") and settings.epsilon_schedule != "visits"
    if plain and not sim.setup.blind:
        policy = greedy(mdp, sim.q, sim.epsilon)
        found["its behaviour is worth|worth"] = lambda: start @ values(mdp, policy, gamma, limit)
        found["best(?: value)? at ε"] = lambda: start @ best(mdp, sim.epsilon, gamma, limit)
        found["best value, not exploring"] = lambda: start @ best(mdp, 0, gamma, limit)
    return found


def judged(result, run):
    mdp = result.phase.mdp
    policy = greedy(mdp, result.q[run])
    return mdp.start @ values(mdp, policy, 1, result.setup.settings.max_steps)


SCORES = {
    "return per episode": lambda result, run: result.returns[run].mean(),
    "reward per pull": lambda result, run: result.returns[run].mean(),
    "return, last 100 episodes": lambda result, run: result.returns[run, -100:].mean(),
    "steps per episode": lambda result, run: result.lengths[run].mean(),
    "return of the final greedy policy": judged,
}
"""What the Sweep screen can show of a point, and how to get that from one of its runs."""


class Auditor:
    """`seen` counts the figures checked, by kind, so that a pattern cannot go stale unnoticed."""

    def __init__(self, user):
        self.user, self.seen, self.lines = user, Counter(), []

    def panel(self, name):
        area, lines = self.user.app.page.panels[name].area, self.lines
        return [line[area.x : area.right] for line in lines[area.y : area.bottom]] if area else []

    def agree(self, kind, text, true, slack=0.0):
        shown, half = read(text)
        allowed = half + slack + 1e-7 * abs(true) + 1e-8
        assert abs(shown - true) <= allowed, f"{kind} shows {text}, not {true}\n{self.user.screen}"
        self.seen[kind] += 1

    def expect(self, kind, pattern, lines, true):
        for text in re.findall(pattern.replace("#", f"({NUMBER})"), "\n".join(lines)):
            self.agree(kind, text, true)

    async def check(self):
        """Pauses the learners on screen, if there are any."""
        user, page = self.user, self.user.app.page
        if user.app.screen is not page or page.panels["small"].area:
            return
        if page.MODE == "sweep":
            page.wake()
            await user.settle()
            self.lines = user.lines
            self.sweep(page.point, user.session.bench)
        if page.MODE not in ("play", "compare"):
            return
        page.learners.pause()
        # Textual holds the screen back for a moment after a change of page.
        await user.until(lambda: not (page.learners.busy or user.app._batch_count))
        page.wake()
        await (user.solved() if page.MODE == "play" else user.settle())
        self.lines = user.lines
        if not any(frame.overflowed for frame in page.learners.frames):
            (self.play if page.MODE == "play" else self.compare)(page.learners.lanes)

    def play(self, lanes):
        (sim,) = lanes
        self.expect("step", "step # ·", self.lines[:1], sim.steps)
        swept = sim.setup.algorithm.plans and sim.learner.last and sim.learner.last.terminated
        number = sim.episodes + (not swept)
        self.expect("episode", "· (?:episode|sweep) # ", self.panel("board")[:1], number)
        self.expect("episode", "· # pulls? ", self.panel("board")[:1], sim.steps)
        self.expect("time-outs", "# time-out", self.panel("readout")[-1:], sim.truncated_episodes)
        self.settings(lanes)
        self.equation()
        self.cells("board", sim)
        rows = [line[1:-1].strip() for line in self.panel("readout")[1:-1]]
        for y, row in enumerate(rows):  # Three figures may stand under their three labels.
            if re.fullmatch(r"(predicts|avg R) +(worth|true|its rate) +\w+", row):
                labels = re.findall("avg R|its rate|\\w+", row)
                rows += [" ".join(pair) for pair in zip(labels, rows[y + 1].split(), strict=True)]
        with np.errstate(all="ignore"):
            for labels, true in readout_of(sim).items():
                pattern = rf"(?m)^(?:{labels}) +({NUMBER})(?:, \d+ steps?)?$"
                for text in re.findall(pattern, "\n".join(rows)):
                    self.agree(labels, text, true())

    def compare(self, lanes):
        done = min(sim.episodes for sim in lanes)
        self.expect("race", "(?:episode|sweep|pull) # ·", self.lines[:1], done)
        for name, sim in zip("ABCD", lanes, strict=False):
            borders = self.panel(name)[:1] + self.panel(name)[-1:]
            self.expect("lane", " (?:earns|return) # ", borders, recent(sim, 0))
            self.expect("lane", "takes # steps", borders, recent(sim, 1))
            self.cells(name, sim)
        self.settings([lanes[k] for k in self.user.session.race.targets])

    def cells(self, name, sim):
        """Each number on a map belongs to its cell and, by its place there, to an action."""
        page = self.user.app.page
        if not isinstance(cells := page.panels[name].drawn, Cells):
            return
        grid, rows, listed = cells.grid, self.panel(name), page.view == "Q-values"
        rows = rows[1 + next(y for y, row in enumerate(rows) if row[0] == "╭") : -1]
        q = sim.setup.given_policy if sim.setup.algorithm.follows else sim.q
        true = None if listed else in_cells(sim, page.view)
        for state in cells.states.ravel().tolist() if listed or true is not None else ():
            (left, top), (x, y) = cells.corner(state), cells.middle(state)
            for row in range(top, top + cells.height) if grid.letter(state) in ".S" else ():
                text = rows[row][1 + left :][: cells.width]
                for found in re.finditer(NUMBER, text):
                    if not listed:
                        self.agree(f"cell of {page.view}", found[0], true[state])
                        continue
                    across = left + (found.start() + found.end() - 1) / 2 - x
                    move = row - y, np.sign(across) * (abs(across) > 1)
                    action = row - top if cells.width < 12 else grid.moves.index(move)
                    self.agree("cell of Q-values", found[0], q[state, action])

    def sweep(self, point, bench):
        """The picked point is run again, from what its title says, if that is quick."""
        if not point or bench.ran.preset != "your own" or point.overflowed_runs:
            return
        ran, rule = bench.ran, point.setup.algorithm
        title, figures = (line[2:-1].strip(" ─") for line in self.panel("point")[:2])
        labels = [label for label in SCORES if figures.startswith(label)]
        if not labels or point.steps > 20_000 or ran.declared.choices or ran.unit == "steps":
            return
        assert title.startswith(rule.title) or len(ran.algorithms) == 1, f"point: {title}"
        said = dict(zip([ran.setting], re.findall(f" ({NUMBER})$", title), strict=False))
        settings = {**point.setup.unusual, **said, ran.unit: ran.length}
        again = tuiplay.run(ran.base.world, rule, runs=point.runs, **settings)
        samples = np.array([SCORES[labels[0]](again, k) for k in range(point.runs)])
        self.expect("point", f"^{labels[0]} #", [figures], samples.mean())
        if point.runs > 1:
            margin = stats.t.ppf(0.975, point.runs - 1) * stats.sem(samples)
            self.expect("interval", "± #", [figures], margin)
        self.height_of_cursor(samples.mean())

    def height_of_cursor(self, true):
        """Read off the axis, as a person would, it is right to within a row."""
        canvas, rows = self.user.app.page.panels["chart"].canvas, self.panel("chart")
        ticks = [
            (y, read(t)[0]) for y, row in enumerate(rows) for t in re.findall(f"({NUMBER})┤", row)
        ]
        if len(ticks) > 1:
            (row,), _ = np.nonzero(canvas.paper == canvas.palette.text)
            slope, top = np.polyfit(*zip(*ticks, strict=True), 1)
            axes = self.user.app.page.panels["chart"].drawn  # Off the scale, it stays at the edge.
            true = np.clip(true, top + slope * (axes.top + axes.height - 1), top + slope * axes.top)
            self.agree("height", f"{top + slope * row:.9f}", true, 0.7 * abs(slope))

    def settings(self, lanes):
        rows = [line[2:-1].strip() for line in self.panel("controls")]
        for sim in lanes:
            for name, setting in sim.setup.algorithm.settings.items():
                value, label = getattr(sim.settings, name), re.escape(setting.label)
                pattern = rf"(?m)^{label} *(?:━*●─* +(\S+)|‹ *([^…\n]+?) *›)$"
                for found in re.findall(pattern, "\n".join(rows)) * sim.setup.uses(name):
                    if (text := "".join(found)) == "mixed" or text[0] == "→":
                        continue
                    if text.startswith("1/"):
                        assert 1 / int(text[2:]) == value, f"setting: {text} for {value}"
                    elif re.fullmatch(NUMBER, text):
                        self.agree("setting", text, value)
                        assert np.isclose(read(text)[0], value, 5e-3, 0), f"setting: {text}"
                    else:
                        said = "follow" if value is None else str(value).replace("epsilon", "ε")
                        assert text.lower() == said.lower(), f"setting: {text} for {value}"

    def equation(self):
        """Each sum comes to its result, as nearly as the rounding of its numbers allows."""
        text = "\n".join(line[2:-1].rstrip() for line in self.panel("equation")[1:-1])
        sums = rf"(?m)(?:← |= |by |: )((?:[\d. +−×/()\[\]]|e[-+])+) = ({NUMBER})"
        sums += "(?=[.,;]?(?: [a-z]|$))"
        for terms, result in re.findall(sums, text.replace("\n  ", " ")):
            texts = re.findall(NUMBER, terms)
            form = re.sub(NUMBER, "({})", terms).translate(str.maketrans("−×[]", "-*()"))
            numbers, halves = np.array([*map(read, texts)]).T
            # A short number is a setting or a reward, which has four digits if it needs them.
            short = np.array([len(re.sub(r"^[−0.]*|\D", "", each)) < 3 for each in texts])
            errors = np.where(short, 5e-4 * abs(numbers), halves)
            exact, *moved = (eval(form.format(*x)) for x in [numbers, *numbers + np.diag(errors)])
            self.agree("sum", result, exact, 1.01 * sum(abs(each - exact) for each in moved))
