"""Discounted zero-sum games with rewards in [0, 1], in which the row player maximises.

G_V(s) is the matrix r + γPV at s, and (TV)(s) is its value. W^x is what the row policy x secures.
"""

from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....mdps import MarkovGame, saddle, solve, solve_game
from ...quantities import policy_values
from ...statements import Budget, Comparison, at_most, claim, equal
from ...strategies import arrays, distributions, magnitudes, markov_games
from ..instances import GAMMAS, ROUNDING

GAMES = markov_games(gammas=GAMMAS)
FAR_SIGHTED = {"several states, γ ≥ 0.9": lambda game: game.n_states > 1 and game.gamma >= 0.9}
BUDGET = Budget(instances=250)


def vectors(game: MarkovGame) -> st.SearchStrategy[Floats]:
    return st.builds(np.multiply, magnitudes(1e-3, 100), arrays(game.n_states, low=-1.0))


def row_policies(game: MarkovGame) -> st.SearchStrategy[Floats]:
    return st.tuples(*[distributions(game.rewards.shape[1])] * game.n_states).map(np.array)


def secured(game: MarkovGame, row: Floats) -> Floats:
    return -solve(game.against(row=row)).values


@claim(
    "shapley53/thm-1",
    source="Shapley (1953), Theorems 1 and 2, as in Perolat, Scherrer, Piot and Pietquin (2015)",
    seen="read at second hand",
    over={"game": GAMES, "u": vectors, "v": vectors},
    regimes=FAR_SIGHTED,
    budget=BUDGET,
)
def value_of_a_game(game: MarkovGame, u: Floats, v: Floats) -> Iterator[Comparison]:
    """A zero-sum game has a value, which each player secures by playing the matrix games at that value.

    In the sup norm, ‖TU − TV‖ ≤ γ‖U − V‖. Let V* = TV*, and let x and y be optimal in every G_{V*}(s). Then
    the best reply to x and the best reply to y both give V*. This second part is recalled.
    """
    change = saddle(game.backup(u)).values - saddle(game.backup(v)).values
    yield at_most(np.abs(change), game.gamma * np.abs(u - v).max(), scale=100, label="the contraction")
    best = solve_game(game)
    replies = [secured(game, best.row), solve(game.against(column=best.column)).values]
    yield equal(replies, best.values, scale=1 / (1 - game.gamma), label="the replies")


@claim(
    "patek97/greedy",
    source="After Patek (1997), and Hoffman and Karp (1966)",
    seen="recalled",
    over={"game": GAMES, "errors": vectors, "row": row_policies},
    regimes=FAR_SIGHTED,
    uses=["shapley53/thm-1"],
    budget=BUDGET,
)
def greedy_in_a_game(game: MarkovGame, errors: Floats, row: Floats) -> Iterator[Comparison]:
    """A greedy policy for nearly the value of a game secures nearly that value.

    Let H = 1/(1 − γ), and let x be optimal for the row player in every G_V(s). Then V* − W^x ≤ 2γH‖V − V*‖,
    in the sup norm. If V is what some row policy secures, as in the policy iteration of Hoffman and Karp,
    then V* − W^x ≤ γ‖V − V*‖.
    """
    gamma, horizon, best = game.gamma, 1 / (1 - game.gamma), solve_game(game).values
    for values, factor, label in [
        (best + errors, 2 * gamma * horizon, "any values"),
        (secured(game, row), gamma, "secured values"),
    ]:
        losses = best - secured(game, saddle(game.backup(values)).row)
        most = factor * np.abs(values - best).max()
        yield at_most(losses, most, trivial=best * (most > ROUNDING), scale=horizon, label=label)


# State 1 is absorbing and pays nothing.
SEESAW = MarkovGame(
    np.array([[[[1, 0], [1 / 3, 2 / 3]], [[1, 0], [1, 0]]], [[[0, 1]] * 2] * 2]),
    np.array([[[1 / 2, 1], [1 / 3, 1 / 6]], [[0, 0], [0, 0]]]),
    gamma=0.75,
)


@claim(
    "rao73/convergence-literal",
    source="Rao, Chandrasekaran and Nair (1973), refuted by van der Wal (1978)",
    seen="recalled",
    expected="refuted",
    over={"game": markov_games(min_states=2, gammas=GAMMAS)},
    examples=[{"game": SEESAW}],
    budget=Budget(instances=3000),
)
def newton_in_a_game(game: MarkovGame) -> Comparison:
    """The iteration of Pollatschek and Avi-Itzhak converges in every game.

    From V = 0, it takes x and y optimal in every G_V(s), and then their value as the next V. If it converges,
    it never returns to where it was two steps ago, unless it has stopped. In the example, V(0) runs 2, ⅔, 2,
    ⅔, … with no ties, while V*(0) = 4/3. The iteration of Hoffman and Karp does converge: `patek97/greedy`.
    """
    horizon, iterates = 1 / (1 - game.gamma), [np.zeros(game.n_states)]
    for _ in range(8):
        play = saddle(game.backup(iterates[-1]))
        iterates.append(policy_values(game.against(column=play.column), play.row))
        if len(iterates) > 2 and np.abs(iterates[-1] - iterates[-3]).max() < 1e-13 * horizon:
            return at_most(np.abs(iterates[-1] - iterates[-2]).max(), 0, scale=horizon, tolerance=1e-4)
    return at_most(0, 0)
