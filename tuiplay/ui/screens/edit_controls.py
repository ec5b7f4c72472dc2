"""The controls of the Edit screen, and what each does to the world."""

from typing import Any

from tuiplay.engine.core.settings import Setting
from tuiplay.ui.setup_controls import control_for
from tuiplay.ui.state.editor import Editor
from tuiplay.ui.widgets.controls import Control, chooser
from tuiplay.worlds.drafts import MAX_SIDE
from tuiplay.worlds.grids import MOVE_SETS

SIDES = (*range(2, 21), 25, 30, 40, 50, 100, MAX_SIDE)
CHANCES = (0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 2 / 3, 0.8, 1)
REWARDS = (-100, -50, -20, -10, -5, -2, -1, 0, 1, 2, 5, 10, 20, 50, 100)
WIND = Setting(
    "wind",
    0,
    "wind here",
    "Cells of upward push in the cursor's column.",
    -100,
    100,
    stops=tuple(range(-3, 4)),
)


def _side(name: str, about: str, value: int) -> Control:
    return control_for(Setting(name, 1, name, about, 2, MAX_SIDE, stops=SIDES), value)


def _chance(name: str, about: str, value: float) -> Control:
    return control_for(Setting(name, 0.0, name, about, stops=CHANCES), value)


def _reward(name: str, label: str, about: str, value: float) -> Control:
    return control_for(Setting(name, 0.0, label, about, -1e9, 1e9, stops=REWARDS), value)


def edit_controls(editor: Editor) -> list[Control]:
    grid, moves = editor.draft.grid, str(editor.draft.spec.get("moves", "four"))
    step, goal, ends = grid.tiles["."], grid.tiles["G"], "yes" if editor.ends else "no"
    return [
        _side("width", "Columns come and go at the right.", grid.width),
        _side("height", "Rows come and go at the bottom.", grid.height),
        _chance("slip", "The chance that a move veers to one side.", grid.slip),
        control_for(WIND, grid.wind[editor.cursor % grid.width] if grid.wind else 0),
        _chance("gusts", "The chance that wind is one stronger or weaker.", grid.gusts),
        _reward("step_reward", "step pays", "The reward of an ordinary step.", step.reward),
        _reward("goal_reward", "goal pays", "The reward of the step onto the goal.", goal.reward),
        _reward("reward", "$ pays", "What the reward brush paints.", editor.reward),
        chooser(
            "ends", "$ ends it", ends, ("no", "yes"), "Whether a painted reward ends the episode."
        ),
        chooser("moves", "moves", moves, MOVE_SETS, "Other moves mean learning from scratch."),
    ]


def set_control(editor: Editor, name: str, value: Any) -> None:
    draft, grid = editor.draft, editor.draft.grid
    edits = {
        "width": lambda: draft.resized(grid.height, value),
        "height": lambda: draft.resized(value, grid.width),
        "wind": lambda: draft.with_wind(editor.cursor % grid.width, value),
        "goal_reward": lambda: draft.with_goal_reward(value),
        "moves": lambda: draft.with_moves(value),
    }
    if name == "reward":
        editor.reward, editor.brush = value, "reward"
    elif name == "ends":
        editor.ends, editor.brush = value == "yes", "reward"
    else:
        editor.edit(edits[name]() if name in edits else draft.but(**{name: value}))
