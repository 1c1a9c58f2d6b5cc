"""Lemma 4.3: Q stays above Q*, and not far above."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sympy import Rational, log, sqrt

from ...._base.checks import Floats
from ....algorithms import UCBQ, watch
from ....mdps import TabularMDP, solve
from ...statements import Bound, Budget, Comparison, all_of, at_most, claim
from ..symbols import A, H, S, T, c, delta, n
from .episodes import (
    DELTAS,
    GAMBLE,
    STAGES,
    coin_toss,
    horizon,
    only_where,
    sizes,
    small_mdps,
    whole_episodes,
)

BONUS = Bound(c * sqrt(H**3 * log(S * A * T / delta) / n), where={c: sqrt(2), delta: Rational(1, 20)})


def averaged(terms: Floats, length: int) -> Floats:
    """Σ_i α_t^i·terms[i] for each t, because 1 − α_t = W_{t−1}/W_t for W_t = t(t + 1)…(t + H)."""
    visits = np.arange(1.0, len(terms) + 1)
    growth = np.prod([(visits + j) / (len(terms) + j) for j in range(length + 1)], axis=0)
    return np.asarray(np.cumsum((length + 1) / (length + visits) * growth * terms) / growth)


@claim(
    "jin18/lem-4.3",
    source="Jin et al. (2018), Lemma 4.3",
    seen="recalled",
    over={
        "mdp": small_mdps(staged=True, bernoulli=True),
        "steps": partial(whole_episodes, least=100, most=30_000),
        "delta": DELTAS,
    },
    regimes=GAMBLE | STAGES,
    examples=[{"mdp": coin_toss(), "steps": 10_000, "delta": 0.05}],
    budget=Budget(instances=150, trials=600, steps=4_000_000),
    uses=["jin18/lem-4.1", "toolbox/azuma", "toolbox/running-average"],
    note="The paper names no c. This is for c = √2, which its proof supports.",
)
def optimism(mdp: TabularMDP, steps: int, delta: float, rng: np.random.Generator) -> Comparison:
    """With probability 1 − δ, 0 ≤ Q_h − Q*_h ≤ α_t^0·H + Σ_i α_t^i [(V_{h+1} − V*_{h+1})(s′_i) + 2b_i].

    This holds for `UCBQ` at all times, stages and pairs. The pair has had t visits, the i-th of which led to
    s′_i and had the bonus b_i = c√(H³ι/i), with ι = ln(SAT/δ). V is as it was at that visit, and α_t^0 is 1
    before the first visit and 0 after it. In words, Q is too high only by its bonuses and by what it
    inherits from the next stage. A run counts once the value of the start state has fallen below H.
    """
    length, best = horizon(mdp), solve(mdp)
    columns = []
    for run in watch(UCBQ(delta=delta), mdp, steps, rng):
        rows, stages = np.arange(len(run.steps)), (run.steps - 1) % length
        pair, onward = (stages, run.states, run.actions), (stages + 1, run.next_states)
        columns.append(
            (
                np.ravel_multi_index(pair, best.q_values.shape),
                run.after["q"][(rows, *pair)] - best.q_values[pair],
                run.before["values"][(rows, *onward)] - best.values[onward],
                run.after["values"][:, 0, mdp.start] < length,
            )
        )
    pairs, surplus, inherited, fallen = map(np.concatenate, zip(*columns, strict=True))

    def after_each_visit() -> Iterator[Comparison]:
        """Before the first, Q = H and 0 ≤ Q* ≤ H. Between two, neither side changes."""
        for pair in np.flatnonzero(np.bincount(pairs)):
            at = np.flatnonzero(pairs == pair)
            bonus = averaged(BONUS(**sizes(mdp), T=steps, delta=delta, n=np.arange(1, len(at) + 1)), length)
            own, free = surplus[at] - averaged(inherited[at], length), only_where(fallen[at])
            yield at_most(bonus - surplus[at], bonus, trivial=free, steps=at + 1, label="bonus used up")
            yield at_most(own, 2 * bonus, trivial=free, steps=at + 1, label="surplus that is not inherited")

    return all_of(after_each_visit()).with_probability(1 - delta)
