"""The optimal gain g and a bias h of any finite MDP, multichain and periodic ones too. They solve

    g = max_a Pg    and    g + h = max_a (r + Ph).

Howard's policy iteration finds them: it takes an action that raises Pg, or failing any, one that keeps Pg and
raises r + Ph. It starts from the best policy for a discount near 1. A poorer start can make a chain that
takes longer to leave some states than a double can count.

The certificate does not depend on how g and h were found. In the long run any policy stays in an *end
component*, a set of states and actions that is closed and connected, and there it earns at most the largest
r + Ph − h. On the way there, E g(s_t) can rise by at most max(Pg − g) at each move.
"""

import math

import numpy as np
from scipy import sparse

from ..._base.checks import Floats, Ints
from ..._base.errors import InputError
from ..tabular import TabularMDP
from ..transitions import Mask
from . import discounted
from .markov_chain import Moves, gain_and_bias
from .solution import EPS, Solution, rounding_share, warn_of

NEARLY_ONE = 1 - 1e-9
NOISE = 16 * EPS  # An action is better only by more than this share of the values that it compares.
GOOD = 1e-6  # With no tolerance, it warns of an error above this share of the largest reward.


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def solve(mdp: TabularMDP, tolerance: float | None = None) -> Solution:
    moves, largest_reward = Moves.of(mdp), float(np.abs(mdp.rewards).max())
    gain, bias, policy = policy_iteration(mdp, moves)
    rises, advantages = moves.drift(gain), mdp.rewards - gain[:, None] + moves.drift(bias)
    # An action that lowers the gain may still raise r + Ph. With enough of g added to h, none does.
    if (lowers := rises < -_noise(moves, gain)).any():
        bias = bias + max((1 - advantages / rises)[lowers].max(), 0) * (gain - gain.max())
    q_values = mdp.backup(bias) - gain[:, None]
    if not np.isfinite(q_values).all():
        raise InputError("the bias overflows a double: scale the rewards down")
    missed = np.abs(q_values.max(axis=1) - bias).max()
    missed += rounding_share(mdp) * (largest_reward + np.abs(bias).max())
    error_bound = float(max(missed, _gain_error(mdp, moves, gain, bias, policy)))
    if not error_bound <= (tolerance or GOOD * largest_reward + np.finfo(float).tiny):
        warn_of(error_bound)
    return Solution(bias, q_values, policy, error_bound, gain)


def policy_iteration(mdp: TabularMDP, moves: Moves) -> tuple[Floats, Floats, Ints]:
    """The gain, the bias and the policy. Among actions that keep Pg, none raises r + Ph."""
    states, seen = np.arange(mdp.n_states), set[bytes]()
    scaled = mdp.rewards / (np.abs(mdp.rewards).max() or 1)
    policy = discounted.policy_iteration(TabularMDP(mdp.as_given, scaled, NEARLY_ONE))[0].q_values.argmax(
        axis=1
    )
    while policy.tobytes() not in seen:  # Rounding could make it go round.
        seen.add(policy.tobytes())
        gain, bias = gain_and_bias(moves.under(policy), mdp.rewards[states, policy])
        rises, noise = _over(moves.drift(gain), policy), _noise(moves, gain)
        advantages = np.where(rises < -noise, -np.inf, _over(mdp.rewards + moves.drift(bias), policy))
        slack = _noise(moves, bias) + NOISE * np.abs(mdp.rewards).max()
        slack = slack + slack[states, policy, None]
        better = np.where(rises > noise, rises, 0)
        if not better.any():
            better = np.where(advantages > slack, advantages, 0)
        policy = np.where(better.any(axis=1), better.argmax(axis=1), policy)
    return gain, bias, ((advantages >= -slack) & mdp.available).argmax(axis=1)


def _over(table: Floats, policy: Ints) -> Floats:
    """By how much each action's entry is above that of the policy's action."""
    return np.asarray(table - np.take_along_axis(table, policy[:, None], axis=1))


def _noise(moves: Moves, values: Floats) -> Floats:
    return NOISE * float(np.abs(values).max()) * moves.mean(1.0)


def _gain_error(mdp: TabularMDP, moves: Moves, gain: Floats, bias: Floats, policy: Ints) -> float:
    """How far any policy can be above `gain`, and how far `policy` can be below it."""
    share, own = rounding_share(mdp), np.arange(mdp.n_actions) == policy[:, None]

    def excess(table: Floats, values: Floats) -> Floats:
        """The most that table + PV − V can be, and for the policy's own actions the most of its size."""
        steps = moves.steps(values)
        total = table + moves.mean(steps)
        return np.where(own, np.abs(total), total) + share * (np.abs(table) + moves.mean(np.abs(steps)))

    earns = excess(mdp.rewards - gain[:, None], bias)
    if not (span := float(np.ptp(gain))):
        return float(earns.max())
    labels, inside = _end_components(moves)
    level = _highest(gain, labels)  # Then Pg − g is exactly 0 inside an end component.
    rises = excess(np.zeros(own.shape), level)
    on_the_way = min(_total_rise(mdp, moves, rises, labels, inside, policy), span)
    return float(earns[inside].max() + 2 * (level - gain).max() + on_the_way)


def _end_components(moves: Moves) -> tuple[Ints, Mask]:
    """The largest ones, as a label for each state and the pairs that stay inside."""
    inside = np.ones(moves.shape, bool)
    while True:
        labels, leads_out = moves.components()
        if not leads_out.any():
            return labels, inside
        inside &= ~leads_out
        moves = moves.where(inside.ravel()[moves.rows])


def _highest(values: Floats, labels: Ints) -> Floats:
    highest = np.full(labels.max() + 1, -np.inf)
    np.maximum.at(highest, labels, values)
    return highest[labels]


def _total_rise(
    mdp: TabularMDP, moves: Moves, rises: Floats, labels: Ints, inside: Mask, policy: Ints
) -> float:
    """The most that any policy can expect the `rises` to sum to. If rises ≤ κ(w − Pw), that is κ·span(w).

    w counts the most moves that can be expected outside the end components, by actions that keep the gain.
    """
    if not (rises > 0).any():
        return 0.0
    leaving, states = moves.mean(1.0), np.arange(mdp.n_states)[:, None]
    keeps = rises >= -math.sqrt(EPS) * leaving * np.abs(mdp.rewards).max()
    actions = np.where(keeps, np.arange(mdp.n_actions), policy[:, None])
    matrix = sparse.csr_array(mdp.matrix)[(states * mdp.n_actions + actions).ravel()]
    counting = TabularMDP(matrix, (leaving * ~inside)[states, actions], mdp.setting)
    counts = _highest(policy_iteration(counting, Moves.of(counting))[1], labels)
    steps = moves.steps(counts)
    falls = -moves.mean(steps) - rounding_share(mdp) * moves.mean(np.abs(steps))
    kappa = 2 * (rises / falls)[rises > 0].max()
    return float(kappa * np.ptp(counts)) if kappa > 0 and (rises <= kappa * falls).all() else math.inf
