"""Rewinding, branching, saving and opening."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tuiplay
from tests.helpers import ON_GRIDS, ROOT, declared, drive, everything, grid_world
from tuiplay.simulation.saving import FORMAT

WORLDS = [
    grid_world("S..", ".CG", slip=0.3),
    grid_world("S#..", "...G", "H..."),
    grid_world("S.", "$G", tiles={"$": {"noise": 1}}, changes=[{"step": 30, "slip": 0.5}]),
]
deeds = st.one_of(
    st.builds(lambda k: lambda sim: sim.run_steps(k), st.integers(1, 40)),
    st.builds(lambda a: lambda sim: drive(sim, a), st.integers(0, 3)),
    st.builds(lambda a: lambda sim: sim.change(algo=a), st.sampled_from(ON_GRIDS)),
    st.builds(lambda w: lambda sim: sim.change(world=w), st.sampled_from(WORLDS)),
    st.builds(
        lambda e: (
            lambda sim: sim.change(**declared(sim.setup.algorithm.name, epsilon=e, max_steps=7))
        ),
        st.sampled_from([0, 0.5]),
    ),
    st.builds(lambda k: lambda sim: sim.rewind(min(k, sim.steps)), st.integers(1, 9)),
)


def lived(algo, history):
    sim = tuiplay.Simulation(WORLDS[0], algo, max_steps=25)
    for deed in history:
        deed(sim)
    return sim


@settings(max_examples=80)
@given(st.sampled_from(ON_GRIDS), st.lists(deeds, max_size=12), st.floats(0, 1))
def test_after_any_rewind_playing_on_repeats_exactly(algo, history, share):
    sim = lived(algo, history)
    before, back = everything(sim), int(share * sim.steps)
    sim.rewind(back)
    sim.run_steps(back)
    assert everything(sim) == before


@settings(max_examples=60)
@given(st.sampled_from(ON_GRIDS), st.lists(deeds, max_size=8), st.lists(deeds, max_size=5))
def test_an_opened_file_goes_on_as_if_never_stopped(algo, history, future):
    sim = lived(algo, history)
    sim.change(algo="sarsa" if (rule := sim.setup.algorithm).plans else rule)
    sim.step(0)  # Branches, if it was in its past: a file holds no future.
    sim.change(algo=rule)
    sim.run_steps(3 * rule.plans)
    sim.save("a.tuiplay")
    opened = tuiplay.Simulation.load("a.tuiplay")
    assert opened.history() == sim.history()
    for deed in future:
        deed(sim), deed(opened)
    assert everything(opened) == everything(sim)


@pytest.mark.parametrize("algo", ON_GRIDS)
@pytest.mark.parametrize("world", ["blocking-maze", "trader", "gym:FrozenLake-v1"])
def test_every_algorithm_saves_in_mid_episode(algo, world):
    sim = tuiplay.Simulation(world, algo)
    sim.run_steps(123)
    sim.save("a.tuiplay")
    opened = tuiplay.Simulation.load("a.tuiplay")
    assert [sim.step() for _ in range(40)] == [opened.step() for _ in range(40)]
    assert everything(opened) == everything(sim)


def test_rewinding_restores_the_settings_and_a_change_branches():
    sim = tuiplay.Simulation()
    sim.run_episodes(10)
    sim.change(alpha=0.1)
    sim.run_episodes(10)
    old = sim.curve
    sim.seek_episode(5)
    assert (sim.episodes, sim.settings.alpha, sim.explain().terminated) == (5, 0.5, True)
    sim.change(epsilon=0.3)
    sim.run_episodes(15)
    assert (sim.settings.alpha, sim.ghost) == (0.5, old)
    assert [changed for *_, changed in sim.history()] == [{"epsilon": 0.3}]
    with pytest.raises(ValueError, match="cannot rewind"):
        sim.rewind(sim.steps + 1)


def test_the_world_travels_in_the_file():
    Path("map.txt").write_text("S.\n.G")
    tuiplay.Simulation("map.txt").save("a.tuiplay")
    Path("map.txt").unlink()
    assert tuiplay.Simulation.load("a.tuiplay").world.grid.rows == ("S.", ".G")


@pytest.mark.parametrize("version", [*range(1, FORMAT + 1), "2-maps", "3-table", "3-stepped"])
def test_files_of_every_format_open_whole(version):
    sim = tuiplay.Simulation.load(ROOT / f"tests/data/format-{version}.tuiplay")
    expected = json.loads((ROOT / f"tests/data/format-{version}.json").read_text())
    assert [sim.steps, sim.episodes, sim.curve.total("returns")] == expected["totals"]
    assert [list(each) for each in sim.history()] == expected["history"]
    assert sim.q.tolist() == expected["q"]
    sim.rewind(sim.steps)
    sim.run_steps(expected["totals"][0] + 500)
    assert sim.q.tolist() == expected["q 500 steps later"]


def test_opening_a_file_reads_no_map_anew(monkeypatch):
    typed = {"map": "X = wall\nsx\nfg", "changes": [{"step": 5, "map": ["s ", " g"]}]}
    tuiplay.Simulation(typed | {"tiles": {"g": {"reward": 2}}}).save("a.tuiplay")
    monkeypatch.setattr("tuiplay.worlds.sketches.reading.lines_of", None)
    monkeypatch.setattr("tuiplay.worlds.sketches.listings.lines_of", None)
    world = tuiplay.Simulation.load("a.tuiplay").world
    assert [phase.grid.rows for phase in world.phases] == [("S#", ".G"), ("S.", ".G")]
    assert world.grid.tiles["G"].reward == 2


@pytest.fixture
def saved():
    sim = tuiplay.Simulation("frozen-lake", "dyna-q")
    sim.run_steps(200)
    sim.save("a.tuiplay")
    return sim


def rewrite(edit):
    with zipfile.ZipFile("a.tuiplay") as bundle:
        members = {name: bundle.read(name) for name in bundle.namelist()}
    document = json.loads(members["tuiplay.json"])
    edit(document, members)
    with zipfile.ZipFile("a.tuiplay", "w") as bundle:
        for name, data in (members | {"tuiplay.json": json.dumps(document)}).items():
            bundle.writestr(name, data)


def test_a_newer_file_says_so(saved):
    rewrite(lambda document, _: document.update(format=FORMAT + 1))
    with pytest.raises(ValueError, match="a newer tuiplay wrote it"):
        tuiplay.Simulation.load("a.tuiplay")


@pytest.mark.parametrize(
    ("path", "spoil"),
    [
        ("state", lambda _: 16),
        ("action", lambda _: 4),
        ("world.phase", lambda _: 1),
        ("agent.planning_steps", lambda _: 10**9),
        ("agent.model.seen", lambda _: 99),
        ("agent.Q", lambda values: values[:3]),
        ("agent.Q", lambda values: values.astype(object)),
        ("agent.model.S2", lambda values: values + 16),
        ("agent.model.link", lambda values: values * 0 + 1),
        ("agent.model.total", lambda values: values * 2),
        ("agent.model.tried_actions", lambda values: values + 4),
    ],
)
def test_indices_that_compiled_code_would_trust_are_checked(saved, path, spoil):
    assert_refused(path, spoil)


@pytest.mark.parametrize("name", ["heap", "place", "queued", "newest", "source", "older", "links"])
@pytest.mark.parametrize("shift", [-1000, 1, 1000])
def test_a_damaged_queue_or_list_of_predecessors_is_refused(name, shift):
    sim = tuiplay.Simulation("cliff", "prioritized-sweeping", planning_steps=1)
    sim.run_steps(200)
    sim.save("a.tuiplay")
    assert_refused(f"agent.{name}", lambda values: values + shift)


def assert_refused(path, spoil):
    def edit(document, members):
        snapshot = document["checkpoints"][-1]["snapshot"]
        if isinstance(snapshot[path], dict):
            name, file = f"{snapshot[path]['array']}.npy", io.BytesIO()
            np.save(file, spoil(np.load(io.BytesIO(members[name]))))
            members[name] = file.getvalue()
        else:
            snapshot[path] = spoil(snapshot[path])

    rewrite(edit)
    with pytest.raises(ValueError, match="damaged"):
        tuiplay.Simulation.load("a.tuiplay")


def test_cut_or_garbled_files_open_right_or_not_at_all(saved):
    data, refused = Path("a.tuiplay").read_bytes(), 0
    places = range(0, len(data), len(data) // 40)
    cut = [data[:k] for k in places]
    for spoilt in cut + [data[:k] + bytes([data[k] ^ 0x55]) + data[k + 1 :] for k in places]:
        Path("b.tuiplay").write_bytes(spoilt)
        try:
            assert everything(tuiplay.Simulation.load("b.tuiplay")) == everything(saved)
        except ValueError as error:
            assert str(error).startswith("cannot open b.tuiplay")
            refused += 1
    assert refused > len(cut)


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    before = Path("a.tuiplay").read_bytes()

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", full)
    with pytest.raises(OSError, match="No space left"):
        saved.save("a.tuiplay")
    assert [path.read_bytes() for path in Path().iterdir()] == [before]
