"""`from_table` and `from_arrays`, against value iteration written out here."""

import json
import re
import tracemalloc
from collections import defaultdict

import gymnasium
import numpy as np
import pytest
from pytest import approx
from scipy import sparse

import tuiplay
from tuiplay import from_arrays, from_table
from tuiplay.engine.compile.kernels import Notice
from tuiplay.worlds import columns

GAMMA = 0.9


def iterated(P, gamma=GAMMA):
    v = defaultdict(float)
    for _ in range(400):
        for s, row in P.items():
            sums = (sum(p * (r + gamma * v[t] * (not d)) for p, t, r, d in o) for o in row.values())
            v[s] = max(sums, default=0.0)
    return v


def random_arrays(states=6, actions=3):
    rng = np.random.default_rng(0)
    P = rng.random((actions, states, states)) * (rng.random((actions, states, states)) < 0.5)
    P[:, :, 1] += 0.1
    return P / P.sum(axis=2, keepdims=True), rng.normal(size=P.shape)


def as_table(P, R):
    actions, states = map(range, P.shape[:2])
    return {
        s: {a: [(P[a, s, t], np.int64(t), R[a, s, t], np.False_) for t in states] for a in actions}
        for s in states
    }


def values(world, gamma=GAMMA):
    return tuiplay.solve(world, gamma=gamma).v.tolist()


P, R = random_arrays()
TABLE = as_table(P, R)
TRUTH = [iterated(TABLE)[s] for s in TABLE]
AS_LISTS = [list(row.values()) for row in TABLE.values()]


@pytest.mark.parametrize(
    "table", [TABLE, dict(reversed(TABLE.items())), AS_LISTS, np.array(AS_LISTS)]
)
def test_a_table_in_dicts_or_lists(table):
    assert values(from_table(table)) == approx(TRUTH)


def test_a_table_that_was_kept_as_json():
    table = json.loads(json.dumps(TABLE, default=lambda number: number.item()))
    assert values(from_table(table)) == approx(TRUTH)


@pytest.mark.parametrize("table", [TABLE, AS_LISTS])
def test_a_bare_table_is_a_world(table):
    assert values(table) == approx(TRUTH)
    assert tuiplay.run(table, steps=20, gamma=GAMMA).q.shape == (1, 6, 3)
    assert len(tuiplay.sweep([table, "cliff"], steps=5)) == 2


def test_a_list_of_files_data_is_not_a_table():
    specs = [{"tiles": {"G": {"reward": reward}}, "map": "SG"} for reward in (1, 2)]
    assert [values(each.setup.world)[0] for each in tuiplay.sweep(specs, steps=1)] == approx([1, 2])


def test_gymnasiums_table_gives_gymnasiums_world():
    core = gymnasium.make("FrozenLake-v1").unwrapped
    ours = from_table(core.P, core.initial_state_distrib, gamma=0.99)
    assert tuiplay.solve(ours).q == approx(tuiplay.solve("gym:FrozenLake-v1").q)


def test_labels_and_different_numbers_of_actions():
    table = {
        "start": {"wait": [(1, "start", -1, 0)], "go": [(0.5, (1, 2), 0, 0), (0.5, "map", 0, 0)]},
        (np.int64(1), 2): {"go": [(1, "out", 5, True)], "wait": [(1, "start", 1, False)]},
        "map": {"go": [(1, "home", 2, False)]},
        "home": {},
    }
    world, truth = tuiplay.load_world(table), iterated(table)
    assert world.state_names == ("start", "(1, 2)", "map", "home", "out")
    assert world.action_names[:3] == (("wait", "go"), ("wait", "go"), ("go",))
    assert values(world)[:4] == approx([truth[s] for s in table])
    assert tuiplay.run(world, episodes=20).truncated_episodes == 0
    assert from_table(table, start=(1, 2)).mdp.usual_start == 1


def test_the_gambler():
    table = {
        s: {
            a: [(0.4, s + a, float(s + a == 8)), (0.6, s - a, 0.0)]
            for a in range(1, min(s, 8 - s) + 1)
        }
        for s in range(9)
    }
    world = from_table(table, start=4)
    assert values(world, 1)[::2] == approx([0, 0.16, 0.4, 0.64, 0])
    assert world.action_name(4, int(tuiplay.solve(world).q[4].argmax())) == "4"
    with pytest.warns(Notice, match="the start 0 is an end"):
        assert values(from_table(table), 1) == approx(values(world, 1))


FORMS = [np.asarray, np.ndarray.tolist, lambda x: x.astype("float32"), sparse.coo_array]
FORMS += [
    lambda x, kind=kind: [getattr(sparse, kind)(each) for each in x]
    for kind in (
        f"{a}_{b}"
        for a in ("csr", "csc", "coo", "lil", "dok", "dia", "bsr")
        for b in ("array", "matrix")
    )
]
FORMS += [
    lambda x: np.array([*map(sparse.csr_matrix, x)], object),
    lambda x: dict(zip("abc", x, strict=True)),
]


@pytest.mark.parametrize("form", FORMS)
def test_arrays_in_any_form(form):
    assert values(from_arrays(form(P), form(R))) == approx(TRUTH, rel=1e-5)


def test_each_shape_of_rewards():
    by_pair = (P * R).sum(axis=2).T
    for given in (by_pair, by_pair.tolist(), sparse.csr_array(by_pair), sparse.lil_matrix(by_pair)):
        assert values(from_arrays(P, given)) == approx(TRUTH)
    truth = iterated(as_table(P, np.broadcast_to(np.arange(6.0)[:, None], P.shape)))
    assert values(from_arrays(P, np.arange(6))) == approx([truth[s] for s in range(6)])


@pytest.mark.parametrize("last", [[0, 0, 1], [0, 0, 0]])
def test_an_absorbing_state_is_an_end(last):
    world = from_arrays([[[0, 1, 0], [0, 0, 1], last]], [-1, -1, 0])
    assert tuiplay.run(world, episodes=3).lengths.tolist() == [[2, 2, 2]]
    assert values(world, 1) == approx([-2, -1, 0])


def test_a_state_that_keeps_paying_is_no_end():
    world = from_arrays([[[0, 1], [0, 1]]], [0, 1], max_steps=7)
    assert values(world) == approx([9, 10])
    assert tuiplay.run(world, episodes=2).returns.tolist() == [[6, 6]]
    with pytest.raises(ValueError, match="unbounded"):
        tuiplay.solve(world)


@pytest.mark.parametrize(
    "start", [[0, 0.25, 0, 0.75, 0, 0], {np.int64(3): np.float32(0.75), 1: 0.25}]
)
def test_a_start_by_chance(start):
    for world in (from_arrays(P, R, start), from_table(TABLE, start)):
        assert tuiplay.solve(world, gamma=GAMMA).start_value == approx(
            TRUTH[1] / 4 + TRUTH[3] * 0.75
        )


@pytest.mark.parametrize("most", [0, 10_000])
def test_it_goes_wherever_a_name_does(most, monkeypatch, cli):
    monkeypatch.setattr(columns, "MOST_LISTED", most)
    world = from_arrays(P, R, start=np.int64(2), gamma=GAMMA, max_steps=10)
    result, sim = tuiplay.run(world, episodes=5), tuiplay.Simulation(world)
    sim.run_episodes(2)
    sim.save("half.tuiplay")
    (sim := tuiplay.Simulation.load("half.tuiplay")).run_episodes(3)
    assert np.array_equal(sim.q, result.q[0])

    result.save("all.json")
    result.save("all.csv")
    with open("all.json") as file:  # noqa: PTH123
        assert np.array_equal(
            tuiplay.run(json.load(file)["worlds"][world.name], episodes=5).q, result.q
        )
    assert json.loads(cli(f"solve --json --world {world.name}.toml")[1])["v"] == approx(TRUTH)
    assert cli(f"run --episodes 3 --world {world.name}.toml,max_steps=4")[0] == 0

    env = tuiplay.to_gymnasium(world)
    assert (env.reset(seed=0)[0], values(env.P)) == (2, approx(TRUTH))


def changed(array, place, value):
    (array := array.copy())[place] = value
    return array


def row(*outcomes):
    return {0: {0: [(1.0, 1, 0.0, False)]}, 1: {"go": list(outcomes)}}


@pytest.mark.parametrize(
    ("make", "given", "words"),
    [
        (from_table, [row((0.9, 0, 0, False))], "P[1]['go']: the probabilities sum to 0.9, not 1"),
        (
            from_table,
            [row((-1, 0, 0, 0), (2, 1, 0, 0))],
            "P[1]['go']: the probability of going to 0",
        ),
        (from_table, [row((1, 0, np.nan, 0))], "P[1]['go']: the reward of going to 0 must be"),
        (from_table, [row((1, 2, 0, False))], "P[1]['go']: the next state 2 is not in P"),
        (from_table, [row((1, 9, 0, True))], "P[1]['go']: the next state 9 is not in P"),
        (from_table, [row((1, 0))], "P[1]['go']: expected a list of (probability, next state,"),
        (from_table, [row(1, 0, 0, False)], "but found [1, 0, 0, False]"),
        (from_table, [row((1, [0], 0, False))], "but found (1, [0], 0, False)"),
        (from_table, [row((1, 0, False, 1.0))], "the order is"),
        (from_table, [{0: {0: [(1, 0, 1, True)], 1: []}}], "P[0][1]: it has no outcomes"),
        (from_table, [{0: 3}], "P[0] must be a dict or a list"),
        (from_table, [{}], "P is empty"),
        (from_table, [P], "use from_arrays"),
        (from_table, [TABLE, 6], "the start 6 is not one of"),
        (from_table, [TABLE, [0, 1]], "start is not a state, nor 6 probabilities"),
        (from_table, [TABLE, {0: 0.5}], "the probabilities of start sum to 0.5"),
        (from_arrays, [P, R, -1], "the start -1 is not one of"),
        (from_arrays, [changed(P, (1, 2), 0), R], "P[1], row 2: the probabilities sum to 0, not 1"),
        (
            from_arrays,
            [changed(P, (1, 2, 3), np.nan), R],
            "P[1], row 2: the probability of going to 3",
        ),
        (from_arrays, [P.transpose(1, 0, 2), R], "not (6, 3, 6): pass P.transpose(1, 0, 2)"),
        (from_arrays, [P.transpose(0, 2, 1), R], "the columns of P[0] sum to 1"),
        (from_arrays, [P[0], R], "P must have the shape (actions, states, states), not (6, 6)"),
        (from_arrays, [[P[0], sparse.eye(5)], R], "P[1] has the shape (5, 5) but P[0] has (6, 6)"),
        (from_arrays, [[[[1], [0, 1]]], R], "P must be numbers in rows of one length"),
        (from_arrays, [P, R[:, :, 0]], "not (3, 6): pass R.T"),
        (from_arrays, [P, changed(R, (2, 0, 4), np.inf)], "R[2][0, 4] must be within"),
        (
            from_arrays,
            [P, sparse.csr_array(changed(R[0, :, :3], (4, 1), np.nan))],
            "R[4, 1] must be",
        ),
        (from_arrays, [P, R, 0.9], "for a discount, pass gamma=0.9"),
        (from_arrays, [P, None], "R must be numbers"),
        (tuiplay.solve, [(P, R)], "use tuiplay.from_arrays(P, R)"),
        (tuiplay.run, [P], "use tuiplay.from_arrays(P, R)"),
        (tuiplay.run, [(P, R)], "use tuiplay.from_arrays(P, R)"),
        (tuiplay.run, [{0: {0: (1.0, 0, 0, True)}}], "P[0][0]: expected a list of"),
        (tuiplay.run, [{"mapp": "S.G", "tiles": {}}], "unknown key 'mapp'"),
    ],
)
def test_bad_input_gets_one_line_with_the_place(make, given, words):
    with pytest.raises(ValueError, match=re.escape(words)) as error:
        make(*given)
    assert str(error.value).isprintable() and len(str(error.value)) < 250


@pytest.mark.parametrize(
    "damage",
    [{"next": [9, 9]}, {"next": [0.5, 0]}, {"next": "AAA"}, {"outcomes": [2, 0]}, {"ends": 1}],
)
def test_damaged_columns_are_refused(damage):
    spec = from_arrays([[[0, 1], [1, 0]]], [0, 1]).spec
    with pytest.raises(ValueError, match="column"):
        tuiplay.load_world({**spec, "columns": spec["columns"] | damage})


def test_a_large_sparse_world_stays_sparse():
    n = 100_000
    forward = sparse.eye_array(n, k=1, format="csr")
    tracemalloc.start()
    world = from_arrays([forward, forward], [-2 * forward, -forward])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400 * 2 * n
    assert tuiplay.solve(world).start_value == approx(1 - n)
