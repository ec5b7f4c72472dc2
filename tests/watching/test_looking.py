"""What the checker and `watch` share: a script's variables, its tables and its errors."""

import sys
from dataclasses import dataclass

import pytest

from tuiplay.scripts.failures import failure
from tuiplay.scripts.tables import Table
from tuiplay.scripts.variables import Variables


def test_attributes_are_found_in_slots_and_beside_them():
    class Base:
        __slots__ = ("alpha",)

    class Agent(Base):
        pass

    agent = Agent()
    agent.alpha, agent.Q = 0.5, [[0.0, 1.0]]
    found, own = Variables([sys._getframe()]), sys._getframe().f_code.co_name
    assert found.values[f"{own}:agent.alpha"] == (0.5,)
    assert found.tables[f"{own}:agent.Q"] is agent.Q


def test_a_dict_whose_keys_change_places():
    table = Table(Q := {(0, 0): 1.0, (0, 1): 2.0})
    Q[0, 0] = Q.pop((0, 0))
    assert table.changes() == []
    Q[0, 1], Q[1, 0] = 1.0, 3.0
    assert table.changes() == [((0, 1), 1.0), ((1, 0), 3.0)]


def test_an_error_in_generated_code_is_placed_on_the_line_that_called_it():
    @dataclass(frozen=True)
    class Settings:
        epsilon: float = 1.0

    with pytest.raises(AttributeError) as caught:
        Settings().epsilon = 0.5
    assert failure(caught.value, "")[:2] == (__file__, caught.tb.tb_lineno)
