"""The values and the optimal strategies of zero-sum games. Each error is bounded after the fact.

Any strategies x and y put the value of a matrix G between min xᵀG and max Gy. Shapley's operator T, which
takes the value of r + γPV in each state, contracts by γ, so any V has ‖V − V*‖ ≤ ‖TV − V‖/(1 − γ).
"""

import math
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, product

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..._base.checks import Floats, Ints, finite_array
from ..._base.errors import InputError
from ..games import MarkovGame
from ..transitions import EPS
from .discounted import policy_iteration
from .solution import TINY, warn_of

MOST_SUPPORTS = 300  # Pairs of them. A game of 5 × 5 actions has 251.
MOST_ROUNDS = 1000


@dataclass(frozen=True, eq=False)
class Equilibrium:
    """Each player's probabilities. No entry of `values` is off by more than `error_bound`."""

    values: Floats
    row: Floats
    column: Floats
    error_bound: float


def saddle(matrices: ArrayLike) -> Equilibrium:
    """Of a matrix, [A, B], or a stack of them. The row player maximises.

    Among ties it takes the fewest actions, then the lowest rows, then the lowest columns. Past about 5 × 5
    actions it solves a linear program, and takes the vertex that HiGHS finds.
    """
    given = finite_array("matrices", matrices)
    if given.ndim < 2 or given.size == 0:
        raise InputError(f"matrices must have shape [A, B] or [..., A, B], not {list(given.shape)}")
    *stack, rows, columns = given.shape
    games = given.reshape(-1, rows, columns)
    rounding = (rows + columns) * EPS * np.abs(games).max(axis=(1, 2))
    if math.comb(rows + columns, rows) <= MOST_SUPPORTS:
        x, y = _by_supports(games, rounding)
    else:
        x, y = map(np.array, zip(*map(_by_linear_program, _normalized(games)), strict=True))
    low, high = (end[:, 0] for end in _secured(games, x[:, None], y[:, None]))
    values, error = low + (high - low) / 2, float((np.abs(high - low) / 2 + rounding).max())
    return Equilibrium(values.reshape(stack), x.reshape(*stack, rows), y.reshape(*stack, columns), error)


def _secured(games: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """min xᵀG and max Gy, for several strategies in each game."""
    return (x @ games).min(axis=-1), (y @ games.swapaxes(1, 2)).max(axis=-1)


def _normalized(games: Floats) -> Floats:
    shifted = games - games.min(axis=(1, 2), keepdims=True)
    return np.asarray(shifted / (shifted.max(axis=(1, 2), keepdims=True) + TINY))


@cache
def _supports(rows: int, columns: int, size: int) -> Ints:
    pairs = product(combinations(range(rows), size), combinations(range(columns), size))
    return np.array(list(pairs)).swapaxes(0, 1)


def _by_supports(games: Floats, rounding: Floats) -> tuple[Floats, Floats]:
    """Some optimal pair makes each rival indifferent on a square submatrix (Shapley and Snow, 1950)."""
    count, rows, columns = games.shape
    x, y, least = np.zeros((count, rows)), np.zeros((count, columns)), np.full(count, np.inf)
    for size in range(1, min(rows, columns) + 1):
        own, other = _supports(rows, columns, size)
        if size == 1:
            xs, ys = np.eye(rows)[None, own[:, 0]], np.eye(columns)[None, other[:, 0]]
        else:
            squares = _normalized(games)[:, own[:, :, None], other[:, None, :]]
            xs = _equalizing(squares.swapaxes(-2, -1), np.eye(rows)[own])
            ys = _equalizing(squares, np.eye(columns)[other])
        low, high = _secured(games, xs, ys)
        gaps = np.maximum(high - low, rounding[:, None])
        better = np.flatnonzero(gaps.min(axis=1) < least)
        best = better % len(xs), gaps.argmin(axis=1)[better]
        x[better], y[better], least[better] = xs[best], ys[best], gaps.min(axis=1)[better]
        if (least <= rounding).all():
            break
    return x, y


def _equalizing(squares: Floats, actions: Floats) -> Floats:
    """The y that makes all entries of Gy equal. Where there is none it is some other distribution."""
    size = squares.shape[-1]
    system = np.ones((*squares.shape[:-2], size + 1, size + 1))
    system[..., :size, :size], system[..., size, size] = squares, 0
    system[np.abs(np.linalg.det(system)) < 1e-200] = np.eye(size + 1)
    weights = np.linalg.inv(system)[..., :size, size].clip(0) + 0.0
    weights[weights.sum(axis=-1) == 0] = 1
    return np.asarray(np.einsum("gpk,pka->gpa", weights / weights.sum(axis=-1, keepdims=True), actions))


def _by_linear_program(game: Floats) -> tuple[Floats, Floats]:
    """With positive entries, y/value is the largest sum with Gy ≤ 1, and x/value its multipliers."""
    rows, columns = game.shape
    exactly = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    found = scipy.optimize.linprog(-np.ones(columns), game + 1, np.ones(rows), options=exactly)  # type: ignore[call-overload]
    x, y = np.abs(found.ineqlin.marginals), np.abs(found.x)
    return x / x.sum(), y / y.sum()


def solve_game(game: MarkovGame) -> Equilibrium:
    """V*, and policies that are optimal in each state's matrix game. If it falls short, it warns.

    It is the policy iteration of Hoffman and Karp (1966), which always converges, with Newton's step as a
    second proposal. Each round keeps the most that the row player can secure with either.
    """
    share, largest = 3 * (game.n_states + 2) * EPS, float(np.abs(game.rewards).max())
    values, identity = np.full(game.n_states, game.rewards.min() / (1 - game.gamma)), np.eye(game.n_states)

    def secured(row: Floats) -> Floats:
        return -policy_iteration(game.against(row=row))[0].values

    for turn in range(MOST_ROUNDS + 1):
        stage = saddle(game.backup(values))
        residual = float(np.abs(stage.values - values).max())
        rounding = share * (largest + float(np.abs(values).max())) + stage.error_bound + TINY
        if (converged := residual <= 2 * rounding) or turn == MOST_ROUNDS:
            break
        chain = np.einsum("sa,sb,sabt->st", stage.row, stage.column, game.transitions)
        newton = values + np.linalg.solve(identity - game.gamma * chain, stage.values - values)
        values = np.maximum(secured(stage.row), secured(saddle(game.backup(newton)).row))
    gap = 1 - game.gamma - share
    error_bound = (residual + rounding) / gap * (1 + share) if gap > 0 else math.inf
    if not converged or gap <= 0:
        warn_of(error_bound)
    return replace(stage, values=values, error_bound=error_bound)
