"""The world on the Edit screen, its undo history, and whether it is safe on disk."""

from collections import deque
from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from tuiplay.engine.world import World
from tuiplay.worlds.building import EDITED
from tuiplay.worlds.drafts import Draft
from tuiplay.worlds.loading import load_world

BRUSHES = {
    "wall": "#",
    "cliff": "C",
    "hole": "H",
    "floor": ".",
    "start": "S",
    "goal": "G",
    "reward": "$",
}
MAX_UNDO = 1000


class Editor:
    def __init__(self, world: World, phase: int = 0) -> None:
        self.brush, self.reward, self.ends = "wall", -10.0, False
        self.notice = "Timed changes are left out." * (len(world.phases) > 1)
        try:
            self.draft = Draft.of(world, phase)
        except ValueError as error:
            self.draft = Draft.of(load_world("cliff"))
            self.notice = f"{error}: here is the cliff instead."
        self.saved = None if world.name == EDITED else self.draft
        self.applied, self.cursor = self.draft, 0
        self.undone: list[Draft] = []
        self.done: deque[Draft] = deque(maxlen=MAX_UNDO)

    @property
    def unsaved(self) -> bool:
        return self.draft != self.saved

    @property
    def pending(self) -> bool:
        """Whether it has edits that the other screens have not."""
        return self.draft != self.applied

    def handed_on(self) -> "Editor":
        """The editor from now on. This one steps back to the old world, for an undo."""
        following = copy(self)
        following.applied, following.notice = self.draft, ""
        following.done, following.undone = self.done.copy(), self.undone[:]
        self.undone = [replace(self.draft)]
        self._show(self.applied)
        return following

    def edit(self, draft: Draft, *, same_stroke: bool = False) -> None:
        """One drag of the mouse is undone as one."""
        if draft != self.draft:
            if not same_stroke:
                self.done.append(replace(self.draft))
            self.undone.clear()
            self._show(draft)

    def painted(self, brush: str, states: Sequence[int]) -> Draft:
        if brush == "reward":
            return self.draft.rewarded(states, self.reward, self.ends)
        return self.draft.painted(states, BRUSHES[brush])

    def undo(self) -> None:
        if self.done:
            self.undone.append(replace(self.draft))
            self._show(self.done.pop())

    def redo(self) -> None:
        if self.undone:
            self.done.append(replace(self.draft))
            self._show(self.undone.pop())

    def _show(self, draft: Draft) -> None:
        row, column = divmod(self.cursor, self.draft.grid.width)
        self.draft, grid = draft, draft.grid
        self.cursor = min(row, grid.height - 1) * grid.width + min(column, grid.width - 1)
