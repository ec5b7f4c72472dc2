import tuiplay
from tests.helpers import grid_world
from tuiplay.worlds.drafts import Draft


def test_shrinking_and_growing_loses_nothing():
    whole = Draft.of(tuiplay.load_world("windy")).painted([69], "#")
    draft = whole
    for height, width in ((7, 5), (3, 5), (3, 2), (12, 4), (2, 20), (7, 10)):
        draft = draft.resized(height, width)
    assert draft == whole
    moved = whole.resized(4, 4).painted([1], "G").resized(7, 10)
    assert moved == whole.painted([1], "G")


def test_the_goal_counts_as_reached_only_by_arriving_at_a_g():
    draft = Draft.of(grid_world("S...G", "....."))
    assert draft.steps_to_goal == 4
    exit_only = draft.rewarded([1], 5.0, ends=True)
    assert exit_only.steps_to_goal == 6
    for cut_off in (
        exit_only.painted([3, 8], "#"),
        exit_only.painted([4], "."),
        exit_only.rewarded([6], 5.0, ends=True),
        draft.painted([3, 8], "H").but(continuing=True),
    ):
        assert not isinstance(cut_off.world, str) and cut_off.steps_to_goal is None
