"""The world on the Edit screen, its undo history, and whether it is safe on disk."""

from collections import deque

from tuiplay.engine.world import World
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
    def __init__(self) -> None:
        self.brush, self.reward, self.ends = "wall", -10.0, False
        self.source: World | None = None
        self.follow(load_world("cliff"), 0)

    def follow(self, world: World, phase: int) -> None:
        """Start again from a world."""
        self.source, self.notice = world, "Timed changes are left out." * (len(world.phases) > 1)
        try:
            self.draft = Draft.of(world, phase)
        except ValueError as error:
            self.draft, self.notice = (
                Draft.of(load_world("cliff")),
                f"{error}: here is the cliff instead.",
            )
        self.saved, self.cursor = self.draft, 0
        self._undone: list[Draft] = []
        self._done: deque[Draft] = deque(maxlen=MAX_UNDO)

    @property
    def unsaved(self) -> bool:
        return self.draft != self.saved

    def edit(self, draft: Draft, *, same_stroke: bool = False) -> None:
        """One drag of the mouse is undone as one."""
        if draft != self.draft:
            if not same_stroke:
                self._done.append(Draft(self.draft.spec))
            self._undone.clear()
            self._show(draft)

    def painted(self, brush: str) -> Draft:
        if brush == "reward":
            return self.draft.rewarded(self.cursor, self.reward, self.ends)
        return self.draft.painted(self.cursor, BRUSHES[brush])

    def undo(self) -> None:
        if self._done:
            self._undone.append(Draft(self.draft.spec))
            self._show(self._done.pop())

    def redo(self) -> None:
        if self._undone:
            self._done.append(Draft(self.draft.spec))
            self._show(self._undone.pop())

    def _show(self, draft: Draft) -> None:
        row, column = divmod(self.cursor, self.draft.grid.width)
        self.draft, grid = draft, draft.grid
        self.cursor = min(row, grid.height - 1) * grid.width + min(column, grid.width - 1)
