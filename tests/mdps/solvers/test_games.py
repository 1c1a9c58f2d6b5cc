"""Matrix games and Markov games, against linear programs and Shapley's iteration."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

from gammaregret import InputError
from gammaregret.mdps import MarkovGame, saddle, solve, solve_game
from gammaregret.theory.checking.witnesses.codec import decode, encode
from gammaregret.theory.checking.witnesses.spelling import lines
from gammaregret.theory.papers.games.zero_sum import SEESAW


def value_by_program(matrix):
    rows, columns = matrix.shape
    free = [(0, None)] * rows + [(None, None)]
    above = np.column_stack([-matrix.T, np.ones(columns)])
    return -linprog([0] * rows + [-1], above, np.zeros(columns), [[1] * rows + [0]], [1], free).fun


def drawn(seed, gamma, shape=(3, 2, 3)):
    rng = np.random.default_rng(seed)
    return MarkovGame(rng.dirichlet([0.2] * shape[0], shape), rng.random(shape), gamma)


@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (3, 1), (2, 2), (3, 4), (5, 5), (7, 6)])
@pytest.mark.parametrize("levels", [2, 1000])
def test_a_saddle_solves_the_linear_program(shape, levels):
    matrices = np.random.default_rng(0).integers(0, levels, (8, *shape)) / levels - 0.3
    found = saddle(matrices)
    np.testing.assert_allclose(found.values, list(map(value_by_program, matrices)), atol=1e-9)
    assert (np.einsum("ga,gab->gb", found.row, matrices).min(axis=1) >= found.values - 1e-12).all()
    assert (np.einsum("gb,gab->ga", found.column, matrices).max(axis=1) <= found.values + 1e-12).all()
    assert found.error_bound < 1e-12
    for strategies in (found.row, found.column):
        assert strategies.min() >= 0
        np.testing.assert_allclose(strategies.sum(axis=1), 1)


def test_a_tie_goes_to_the_fewest_and_the_lowest_actions():
    flat, copies = saddle(np.ones((3, 3))), saddle([[1, 0, 0], [0, 1, 1], [0, 1, 1]])
    assert (flat.row.tolist(), flat.column.tolist(), flat.values) == ([1, 0, 0], [1, 0, 0], 1)
    assert copies.row.tolist() == copies.column.tolist() == [0.5, 0.5, 0]


def test_a_large_offset_costs_the_strategies_no_digits():
    np.testing.assert_allclose(saddle(1e9 + np.array([[2, 0], [0, 1]])).row, [1 / 3, 2 / 3], rtol=1e-14)


@pytest.mark.parametrize("seed", range(3))
def test_a_game_has_the_value_to_which_shapleys_iteration_tends(seed):
    game, values = drawn(seed, 0.7), np.zeros(3)
    for _ in range(100):
        values = saddle(game.backup(values)).values
    np.testing.assert_allclose(solve_game(game).values, values, rtol=1e-12)


@pytest.mark.parametrize("gamma", [0, 0.9, 0.9999])
def test_the_policies_secure_the_value_within_the_bound(gamma):
    for game in (drawn(seed, gamma, (4, 3, 3)) for seed in range(5)):
        best = solve_game(game)
        assert best.error_bound < 1e-13 / (1 - gamma) ** 2
        assert np.abs(-solve(game.against(row=best.row)).values - best.values).max() <= best.error_bound
        assert np.abs(solve(game.against(column=best.column)).values - best.values).max() <= best.error_bound


def test_it_solves_the_game_on_which_newtons_method_cycles():
    best = solve_game(SEESAW)
    assert abs(Fraction(best.values[0]) - Fraction(4, 3)) <= best.error_bound < 1e-13


def test_a_solver_that_is_cut_short_warns_and_its_bound_still_holds(monkeypatch):
    exact = solve_game(game := drawn(0, 0.9)).values
    monkeypatch.setattr("gammaregret.mdps.solvers.games.MOST_ROUNDS", 0)
    with pytest.warns(RuntimeWarning, match="could certify no error below"):
        rough = solve_game(game)
    assert 1e-3 < np.abs(rough.values - exact).max() <= rough.error_bound


def test_a_witness_keeps_a_game_and_shows_it_as_a_table():
    game = drawn(0, 0.5)
    again = decode(encode(game))
    assert (again.transitions == game.transitions).all()
    assert ((again.rewards == game.rewards).all(), again.gamma) == (True, 0.5)
    assert lines("game", SEESAW)[:4] == [
        "game = 2 states, 2 rows, 2 columns, γ = 0.75",
        "  state  row  column  reward    next state",
        "  0      0    0       0.5       0",
        "  0      0    1       1         0 (0.333333), 1 (0.666667)",
    ]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: MarkovGame(np.ones((1, 2, 1)), np.ones((1, 2)), 0.5), r"transitions \[S, A, B, S\]"),
        (lambda: MarkovGame(np.full((1, 1, 2, 1), 0.5), np.ones((1, 1, 2)), 0.5), r"\[0, 0, 0\] is 0.5"),
        (lambda: MarkovGame(np.ones((1, 1, 1, 1)), np.ones((1, 1, 1)), 1), "gamma must be"),
        (SEESAW.against, "one player"),
        (lambda: SEESAW.against(row=[0, 1]), r"probabilities of shape \[2, 2\]"),
        (lambda: saddle([1, 2]), r"shape \[A, B\]"),
        (lambda: saddle([[np.nan]]), "finite"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
