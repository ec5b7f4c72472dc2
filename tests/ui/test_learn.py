"""Every stage of every lesson, with the keys that its task names."""

import re
from types import SimpleNamespace

import pytest

from tests.ui.driving import playground, trained
from tuiplay.lessons import NAMES
from tuiplay.lessons.lesson import paragraphs
from tuiplay.lessons.reading import load_lesson

# Optional, for exact figures. For each stage: the keys; what is then on the screen;
# what the explanation says.
# "…" waits for the pause, and "+20" for twenty more episodes.
TASKS = {
    "one-update": [("s s", ["Q ← −11.66 + 0.5 ×"], ["(2,0) down Q ← −11.66", "= −21.46"])],
    "two-policies": [
        (
            "n … m",
            ["earns −66.4", "1,000 seeds, 80% band"],
            ["earned −40.4", "own B (Q-learning, seed 1)", "earned −66.4"],
        )
    ],
    "exploring-costs": [
        ("", ["−13.0 −51.3 −38.5"], ["predicts −13.0", "worth −51.3", "earned −38.5"]),
        (
            "left " * 12 + "right " * 14,
            ["best: 17 steps"],
            ["ε = 0.1, Expected SARSA predicts −20.6", "can do here is −20.7", "takes 17 steps"],
        ),
    ],
    "expected-sarsa": [
        (
            "u enter … b",
            ["SARSA −108.62"],
            ["right −120.9", "you saw: SARSA −108.62"],
        ),
        ("", ["100%"], ["Expected SARSA did best at α = 1"]),
        (
            "right " * 8 + "space +20",
            ["target ε 0.1"],
            ["tables are identical", "target ε 0.1", "Your tables differ"],
        ),
    ],
    "greedy-q-learning": [("s " * 14 + "space …", ["episode 200"], ["differ in 134 values"])],
    "decay": [
        ("", ["greedy: 17 steps"], ["takes 17 steps and Expected SARSA's takes 17"]),
        ("n …", ["greedy: 13 steps"], ["takes 13 steps, and SARSA's takes 15", "seed 1"]),
        ("", ["A α schedule constant", "earns −23.1"], ["predicts −17.1 and earned −23.1"]),
    ],
    "n-steps": [
        ("e …", ["episode 2"], ["SARSA has changed 1 value,", "after 2 episodes"]),
        ("", ["greedy: undecided", "greedy: loops"], ["143 values", "route loops"]),
        ("", ["100%"], ["the best was n = "]),
        ("s s s", ["greedy: undecided", "greedy: 22 steps"], ["undecided", "takes 22 steps"]),
    ],
    "max-bias": [("", ["bet 10"], ["left in 67%"])],
    "replay": [
        ("", ["planning 0", "planning 50"], ["9 values and its route is still undecided"]),
        ("", ["greedy: 13 steps"], ["predicts −13.0", "down to −65375"]),
    ],
    "which-one": [
        ("", ["82 falls", "342 falls"], ["82 falls and its route takes 17 steps"]),
        (
            "right " * 8 + "space +20",
            ["ε 0.1"],
            ["Q-learning earns −13.0 and SARSA −17.0", "own A (SARSA, ε 0.1)"],
        ),
        ("", ["40 falls"], ["40 falls", "worth −10.0"]),
        ("m", ["Tue half ▸hold", "1,000 seeds, 80% band"], ["gets 10.4"]),
        ("", ["▸ask one", "▸ask two"], ["5 falls", "at 7.49"]),
    ],
    "bandit": [
        ("", ["100%"], ["With ε = 0 a pull earned 1.0"]),
        ("s " * 10 + "space …", ["pull 1,000"], ["A tried 1 of 10 arms", "B tried 10 of 10"]),
    ],
    "sweeps": [
        ("e … e … e …", ["sweep 14"], ["the start at 0.513", "after 14 sweeps it predicts 0.513"]),
        ("e … e …", ["greedy is worth 17.8", "15.6"], ["the start at 11.6", "already worth 17.8"]),
    ],
    "importance-sampling": [
        ("n …", ["A not weighted", "B weighted predicts 1.00"], ["weighted sampling 1.00"]),
        ("e …", ["46 of 46", ".950"], ["changed 3 values", "predicts 0.00"]),
    ],
    "mc-or-td": [
        ("n …", ["RMS error of V"], ["0.207 from the truth", "TD's 0.026"]),
        ("space +20", ["RMS error of V"], ["TD's 2.91"]),
    ],
    "prioritized-sweeping": [
        ("n … e …", ["episode 4"], ["predicts 0.00 for the start", "144 values"]),
        ("space +20", ["greedy: undecided"], ["and B 0.00"]),
    ],
    "tiles": [
        ("e …", ["episode 2"], ["changed 1 value,", "changed 200 values"]),
        ("n …", ["exact"], ["the tiles' 0.074"]),
    ],
    "baird": [
        ("left space space", ["diverges at any α", "0.02"], ["largest weight is 356.6"]),
        ("", ["1.08", "11.2"], ["to 1.08 for A, and to 11.2 for B"]),
        ("", ["w₇ 6.63", "(35 = ρ 7×x·x 5)"], ["1.93 from the truth", "largest weight is 6.63"]),
    ],
    "baseline": [
        ("", ["100%"], ["With a step size of 0.0001"]),
        (
            "n …",
            ["p(right)", "A no baseline"],
            ["A goes right 0%", "1,000 steps", "right 51%"],
        ),
    ],
}
LONG = "decay", "baseline"
"""Their learners take longer to interpret than to compile."""
KEY_NAMES = {"←": "left", "→": "right"}


def flat(text):
    return " ".join(text.replace("│", " ").split())


async def pause(user):
    await (user.until("· done") if user.app.current_mode == "sweep" else user.paused())


async def explanation(user):
    """All of it, as enter pages through it."""
    await user.press("5")
    await user.until(lambda: "r run again" in user.screen and "Working…" not in user.screen)
    pages = [user.screen]
    while "enter read on" in user.screen:
        await user.press("enter")
        pages.append(user.screen)
    return flat(" ".join(pages))


def keys_named(task):
    named = re.findall(r"(?<![\w/'])(?:[b-z]|space|enter)\b(?! =)|[←→]", task)
    return [KEY_NAMES.get(key, key) for key in named]


def as_written(stage):
    """For a stage with no entry in TASKS: each key once, and a wait for what it starts."""
    waits = {"n": "n …", "e": "e …", "space": "space …" if stage.paused else "space space"}
    return " ".join(waits.get(key, key) for key in keys_named(stage.task)), [], []


async def press_and_see(user, key, control):
    """The key must do what the lessons say that it does."""

    def now():
        frame = user.app.page.learners.frames[0]
        return SimpleNamespace(
            steps=frame.steps,
            episodes=frame.curve.episodes,
            seed=frame.setup.settings.seed,
            value=vars(frame.setup.settings).get(control),
        )

    old, screen = now(), user.screen
    await user.press(key)
    effects = {
        "s": lambda: now().steps == old.steps + 1,
        "b": lambda: now().steps == old.steps - 1,
        "e": lambda: now().episodes == old.episodes + 1,
        "n": lambda: now().seed == old.seed + 1,
        "m": lambda: "1,000 seeds, 80% band" in flat(user.screen),
        "space": lambda: now().steps > old.steps,
        "left": lambda: now().value < old.value,
        "right": lambda: now().value > old.value,
    }
    await user.until(effects.get(key, lambda: user.screen != screen))


@pytest.mark.parametrize("name", NAMES)
async def test_doing_each_task_and_reading_why(name, compile_learners):
    if name in LONG:
        compile_learners(wait=True)
    stages = load_lesson(name).stages
    async with playground(lesson=name) as user:
        for stage, script in zip(stages, TASKS.get(name, map(as_written, stages)), strict=True):
            keys, shown, told = script
            untried = {*keys_named(stage.task)}
            assert untried == {key for key in keys.split() if key[0].isalpha()}
            await user.press(*["down"] * (stage.answer + 1), "enter")
            await pause(user)
            assert f"{stage.task} Then press 5." in flat(user.screen)
            for key in keys.split():
                if key == "…":
                    await pause(user)
                elif key == "+20":
                    user.session.race.speed = 200
                    end = stage.episodes + stage.more_episodes + 20
                    await user.until(lambda end=end: user.session.race.episodes >= end)
                elif key in untried:
                    untried.remove(key)
                    await press_and_see(user, key, stage.control)
                else:
                    await user.press(key)
                assert "error" not in [each.severity for each in user.app._notifications]
            for text in shown:
                await user.until(lambda text=text: text in flat(user.screen))
            text = await explanation(user)
            # Every paragraph's opening words, as far as its first figure.
            openings = [" ".join(each.split()[:5]) for each in paragraphs(stage.explain)]
            told = ["You chose", *told, *(each.partition("{")[0] for each in openings)]
            assert [each for each in told if each not in text] == [], text
            assert "{" not in text and "A mistake in the lesson" not in text
            assert ("Your own" in text) == (keys not in ("", "m") and not stage.paused), text
            await user.press("enter")
        assert user.session.finished_lessons == {name}


async def test_r_answers_no_question_and_no_view_carries_over():
    async with playground(trained(5), lesson="one-update") as user:
        await user.press("1", "v", "i", "y", "5", "r")
        assert "pick your prediction" in user.screen and user.sim.episodes == 5
        await user.press("enter")
        await pause(user)
        assert "SARSA · on-policy" in user.screen and "Return" in user.screen
        await user.press("v", "5", "r")
        await pause(user)
        assert "SARSA · on-policy" in user.screen


async def test_an_explanation_holds_whatever_the_reader_did():
    async with playground(lesson="greedy-q-learning", size=(160, 48)) as user:
        await user.press("enter")
        text = await explanation(user)
        assert "differ in 134 values" in text and "own A (SARSA): after 0 episodes" in text
        await user.press("2")
        user.apply("world", "trader")
        user.apply("learners", 3)
        text = await explanation(user)
        assert "differ in 134 values" in text and "own C (Expected SARSA, trader" in text


async def test_learners_of_one_algorithm_are_told_apart():
    async with playground(lesson="replay", size=(160, 48)) as user:
        await user.press("enter")
        text = await explanation(user)
        assert "A Dyna-Q, planning 0 · 8" in text and "B Dyna-Q, planning 50 · 8" in text
        assert "own A (Dyna-Q, planning 0)" in text


async def test_a_stopped_sweep_is_not_quoted():
    async with playground(lesson="expected-sarsa") as user:
        user.app.course.go_on()
        await user.press("enter", "space")
        text = await explanation(user)
        assert "The sweep was stopped" in text and "did best" not in text
        await user.press("3", "space", "5")
        await user.until("did best")
