"""μ, the best fit, the TD fixed point, and the errors of a learner with features."""

import numpy as np
import pytest
from pytest import approx
from scipy import sparse

import tuiplay
from tuiplay.engine.features.sets import features_of
from tuiplay.engine.solver.approximation import Approximation
from tuiplay.engine.solver.chains import NoExactValue
from tuiplay.rules.setup import Setup

WALK = "random-walk,states=1000,left=-1,jump=100"
SHORT = "random-walk,states=19,left=-1,jump=3"


def evaluated(world, **terms):
    return tuiplay.solve(world, **{"policy": "random"} | terms).evaluation


def chain(*rows):
    """Each row gives the chance of each next state. What is left over ends the episode."""
    table = [[[(p, s, 0, False) for s, p in row.items()]] for row in rows]
    for row, (outcomes,) in zip(rows, table, strict=True):
        outcomes += [(1 - sum(row.values()), 0, 0, True)] * (sum(row.values()) < 1)
    return tuiplay.from_table(table)


def matrix(world, **features):
    setup = Setup.of(world, "td", **features)
    return features_of(setup.world, setup.settings).matrix()


@pytest.mark.parametrize("gamma", [1, 0.5])
@pytest.mark.parametrize(
    ("rows", "shares"),
    [
        (({0: 0.5, 1: 0.5}, {}, {2: 1}), [2 / 3, 1 / 3, 0]),
        (({1: 1}, {2: 1}, {1: 1}), [0, 0.5, 0.5]),
        (({0: 0.75, 1: 0.25}, {0: 0.5, 1: 0.5}), [2 / 3, 1 / 3]),
        (({1: 0.1, 3: 0.4}, {2: 1}, {1: 1}, {4: 1}, {3: 1}), [0, 0.1, 0.1, 0.4, 0.4]),
        (({0: 0.5, 1: 0.5}, {0: 1 - 2**-50}), [2 / 3, 1 / 3]),
    ],
    ids=["ends", "circles", "continues", "two traps", "all but endless"],
)
def test_mu_is_the_share_of_steps_whatever_the_discount(rows, shares, gamma):
    mu = evaluated(chain(*rows), gamma=gamma).mu
    assert mu == approx(shares, abs=1e-6)
    assert (mu == 0).tolist() == [each == 0 for each in shares]


def test_mu_of_a_large_tangle_is_stationary():
    size, random = 3000, np.random.default_rng(0)
    rows = ({int(s): 0.25 for s in random.choice(size, 4, replace=False)} for _ in range(size))
    exact = evaluated(chain(*rows), gamma=0.9)
    assert exact.mdp.tangled and exact.mu.sum() == approx(1)
    assert exact.moves.T @ exact.mu == approx(exact.mu, abs=1e-12)


def test_the_thousand_states_of_the_book():
    true = evaluated(WALK)
    exact = Approximation(true, matrix(WALK, features="groups"), true.mu)
    assert (true.mdp.usual_start, true.v[1]) == (500, approx(-0.92196, abs=1e-5))
    assert true.mu[[1, 500]] == approx([0.000147, 0.0137], rel=0.002)
    fit, td = exact.best_fit, exact.td_fixed_point
    expected = -0.830053, 0.054377, -0.693224, 0.116735
    assert (fit.w[0], fit.error, td.w[0], td.error) == approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("world", "features"),
    [
        (SHORT, {"features": "groups", "groups": 4}),
        (SHORT, {"features": "tiles", "tilings": 3, "tiles": 2}),
        (SHORT, {"features": "fourier", "order": 3}),
        (WALK, {"features": "tiles", "tilings": 30, "tiles": 5}),
        ("gridworld", {"features": "tiles", "tilings": 2, "tiles": 2}),
    ],
)
def test_fits_are_the_shortest_that_solve_the_books_equations(world, features):
    true, X = evaluated(world, gamma=0.9), matrix(world, **features)
    mu = true.mu * np.linspace(1, 3, len(true.mu))  # As if off-policy.
    exact, X = Approximation(true, X, mu / mu.sum()), X.toarray()
    D = exact.mu * X.T
    inverse = np.linalg.pinv(D @ (X - 0.9 * true.moves @ X), 1e-12)
    assert exact.td_fixed_point.w == approx(inverse @ D @ true.rewards, abs=1e-8)
    assert exact.best_fit.w == approx(np.linalg.pinv(D @ X, 1e-12) @ D @ true.v, abs=1e-8)


def test_high_powers_keep_improving_the_fit():
    true = evaluated(WALK)
    sets = (matrix(WALK, features="polynomial", order=k) for k in (10, 15))
    for X in sets:
        root, x = np.sqrt(true.mu), np.linspace(-1, 1, 1002)
        fit = np.polynomial.Legendre.fit(x, true.v, X.shape[1] - 1, w=root)
        exact = Approximation(true, X, true.mu)
        assert exact.best_fit.error == approx(exact.error(fit(x)), rel=1e-5)


@pytest.mark.parametrize("X", [[[1.0], [2.0]], [[1.0, 1.0], [2.0, 2.0]]])
def test_a_singular_system_has_a_fit_and_no_fixed_point(X):
    true = evaluated(chain({1: 1}, {}), gamma=0.5)
    exact = Approximation(true, sparse.csr_array(X), np.array([1.0, 0.0]))
    assert exact.best_fit.error == 0
    with pytest.raises(NoExactValue, match="no single fixed point"):
        _ = exact.td_fixed_point


@pytest.mark.parametrize("compiled", [False, True])
def test_errors_are_from_the_true_values(compiled):
    job = {"episodes": 20, "measures": ["weighted_error", "error"], "compiled": compiled}
    result, true = tuiplay.run(SHORT, "td", features="groups", groups=4, **job), evaluated(SHORT)
    squares = (result.v[0] - true.v)[1:-1] ** 2
    assert result.measure("weighted_error").mean[-1] ** 2 == approx(true.mu[1:-1] @ squares)
    assert result.measure("error").mean[-1] ** 2 == approx(squares.mean())


@pytest.mark.parametrize(
    ("algo", "settings"),
    [("td", {"policy": "optimal", "behaviour": "random"}), ("q-learning", {"epsilon": 1})],
)
def test_off_policy_the_weights_are_the_behaviours(algo, settings):
    job = {"episodes": 5, "measures": ["weighted_error"], "compiled": False}
    result = tuiplay.run("maze", algo, **settings, **job)
    squares = (result.v[0] - tuiplay.solve("maze").v) ** 2
    assert result.measure("weighted_error").mean[-1] ** 2 == approx(evaluated("maze").mu @ squares)


def test_solve_gives_the_fits_by_either_name_of_the_walk():
    exact = tuiplay.solve(WALK, policy="random", features="groups", groups=10)
    assert exact.best_fit.error == approx(0.054377, abs=1e-6)
    assert tuiplay.solve("long-walk").td_fixed_point.w == approx(exact.td_fixed_point.w)


def test_with_no_policy_the_fits_are_of_the_optimal_values():
    exact = tuiplay.solve("cliff", features="groups", groups=1)
    assert (exact.best_fit.w, exact.td_fixed_point.w) == (approx([-7]), approx([-13]))
    assert exact.best_fit.error == approx(np.arange(13).std())
    assert tuiplay.solve("cliff").td_fixed_point.error == approx(0, abs=1e-12)


def test_solve_weighs_by_the_behaviour():
    exact = tuiplay.solve("maze", behaviour="random", features="groups", groups=1)
    assert exact.best_fit.w == approx([evaluated("maze").mu @ exact.v])
    with pytest.raises(ValueError, match="never takes"):
        _ = tuiplay.solve("maze", policy="random", behaviour="optimal").best_fit


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ({"groups": 3}, "needs features groups"),
        ({"features": "tiles", "horizon": 5}, "cannot go with a horizon"),
        ({"features": "given"}, "no features of its own"),
        ({"features": "fourier", "order": 10**6}, "the most is"),
    ],
)
def test_solve_refuses_features_that_do_not_fit(terms, words):
    with pytest.raises(ValueError, match=words):
        _ = tuiplay.solve("cliff", **terms).best_fit


def blend(R, later, lam):
    """The λ-return, from the rewards to the end and the values after each but the last."""
    returns = np.cumsum(R) + np.append(later, 0)
    shares = (1 - lam) * lam ** np.arange(len(R) - 1)
    return shares @ returns[:-1] + lam ** (len(R) - 1) * returns[-1]


@pytest.mark.parametrize("features", ["groups", "tiles", "fourier", "polynomial"])
@pytest.mark.parametrize(
    ("algo", "own", "target"),
    [
        ("td", {}, lambda R, later: R[0] + sum(later[:1])),
        ("n-step-td", {"n": 3}, lambda R, later: sum(R[:3]) + sum(later[2:3])),
        ("mc-prediction", {}, lambda R, later: sum(R)),
        ("lambda-return", {"lam": 0.6}, lambda R, later: blend(R, later, 0.6)),
    ],
)
def test_predictions_are_the_books_semi_gradient_rules(algo, own, target, features):
    sim = tuiplay.Simulation(SHORT, algo, features=features, alpha=0.1, **own)
    X, alpha = matrix(SHORT, features=features).toarray(), 0.1 / (8 if features == "tiles" else 1)
    w = np.zeros(X.shape[1])
    for _ in range(4):
        steps = [sim.step()]
        while not steps[-1].terminated:
            steps.append(sim.step())
        x, R = X[[each.state for each in steps]], [each.reward for each in steps]
        for t in range(len(steps)):
            w += alpha * (target(R[t:], x[t + 1 :] @ w) - x[t] @ w) * x[t]
    assert w.any() and sim.w == approx(w, abs=1e-12)
