"""A step that was watched closely, and what it changed, in words."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tuiplay.engine.core.record import counted
from tuiplay.engine.core.sums import number
from tuiplay.render.glyphs import ARROWS
from tuiplay.scripts.steps import Key, Outcome
from tuiplay.watching.boards import Board
from tuiplay.watching.finding import Followed
from tuiplay.watching.places import name_of
from tuiplay.watching.sight import Update
from tuiplay.watching.sums import Sums

MOST_LISTED = 3


@dataclass
class Close:
    """A step with a look just before it, and then another just after."""

    step: int
    observation: Key
    action: Key
    outcome: Outcome
    before: dict[str, Key]
    changes: dict[Followed, dict[Key, float | None]] = field(default_factory=dict)
    """The entries that changed, with the values that they had."""
    next_action: Key = ()

    def moved_rows(self, board: Board) -> set[Key]:
        entries = (entry for table in board.tables for entry in self.changes.get(table, ()))
        return {board.indexing.split(entry)[0] for entry in entries} if board.indexing else set()

    def held(self, table: Followed, entry: Key) -> float:
        """Its value before the step."""
        return self.changes.get(table, {}).get(entry, table.get(entry)) or 0.0


class Narrator:
    def __init__(self, sums: Sums) -> None:
        self.sums = sums
        self.last: Update | None = None
        self._holders = Counter[str]()
        """How often each variable has held the row that then changed. "" counts the times."""

    def follow(
        self, close: Close, board: Board, variables: Mapping[str, Key], countable: bool
    ) -> tuple[Key, Key]:
        """Make it the `last`, and give its S and S′. Either is empty if it is not known."""
        new = not self.last or self.last.step != close.step
        if board.binned:
            state, after = self._held_states(close, close.moved_rows(board), variables, new)
        else:
            state, after = (close.observation, close.outcome.observation) if countable else ((), ())
        if new:
            self.last = self._update(close, board, state, after)
        return state, after

    def _held_states(
        self, close: Close, moved: set[Key], variables: Mapping[str, Key], new: bool
    ) -> tuple[Key, Key]:
        """From the variable that is seen to hold the script's state."""
        if moved and new:
            self._holders.update(["", *(k for k, v in close.before.items() if v in moved)])
        held = [name for name, times in self._holders.items() if times > 0.9 * self._holders[""]]
        if len(held) < 2 or close.before.get(held[1]) not in moved:
            return (), ()
        return close.before[held[1]], variables.get(held[1], ()) if close.next_action else ()

    def _update(self, close: Close, board: Board, state: Key, after: Key) -> Update:
        outcome, names = close.outcome, board.action_names
        action = names.get(close.action, name_of(close.action))
        move = f"{board.state_name(state)} {action}".strip()
        if after:
            move += f" {'to' if action[-1:] in ARROWS.values() else '→'} {board.state_name(after)}"
        ending = "ended" if outcome.terminated else "time-out" * outcome.truncated
        update = Update(close.step, move, outcome.reward, ending, ())
        if not board.indexing:
            return update
        entries = [board.entry(after, each) for each in names if after]
        ahead = [[close.held(table, k) for k in entries] for table in board.tables if after]
        listed = ""
        if len(ahead) == 1 and not outcome.terminated:
            listed = f"{board.tables[0].label}(S′, ·)" + "".join(
                f"  {'A′ = ' * (each == close.next_action)}{name} {number(value)}"
                for (each, name), value in zip(names.items(), ahead[0], strict=True)
            )
        chosen = list(names).index(close.next_action) if close.next_action in names else None
        onward = [value for row in ahead for value in self.sums.onward(row, chosen)]
        lines = self._lines(close, board, board.entry(state, close.action) if state else (), onward)
        return replace(update, lines=(*lines,) or ("No value changed.",), next_values=listed)

    def _lines(self, close: Close, board: Board, own: Key, onward: list[float]) -> list[str]:
        """The first few changes. That of the step's `own` entry leads, as a sum if one fits."""
        made = [(t, k, old) for t in board.tables for k, old in close.changes.get(t, {}).items()]
        made.sort(key=lambda each: each[1] != own)
        reward, ended, lines = close.outcome.reward, close.outcome.terminated, []
        for table, entry, old in made[:MOST_LISTED]:
            new, worked = table.get(entry) or 0.0, ""
            if entry == own and ended:
                worked = self.sums.explain(old or 0.0, new, reward, [], True)
            if entry == own and onward and not worked:
                worked = self.sums.explain(old or 0.0, new, reward, onward, ended)
            was = "new" if old is None else f"was {number(old)}"
            at = (entry[0] * len(board.action_names) + entry[1],) if table.flat else entry
            name = f"{table.label}[{', '.join(name_of((x,)) for x in at)}]"
            lines.append(f"{name} ← {worked or f'{number(new)}  ({was})'}")
        if len(made) > 1:
            lines.insert(1, f"{counted(len(made), 'value')} changed.")
        return lines
