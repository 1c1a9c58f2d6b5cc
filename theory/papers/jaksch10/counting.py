"""What follows from starting a new episode only when a count has doubled."""

from collections.abc import Iterator

import numpy as np
from sympy import Symbol, log, sqrt

from ....algorithms import UCRL2, watch
from ....mdps import AverageReward, TabularMDP
from ...statements import Bound, Budget, Comparison, at_most, claim, formula
from ...strategies.regimes import moves_at_random
from ..symbols import A, S, T
from .instances import DELTAS, MDPS, up_to

Z = Symbol("Z", positive=True)
EPISODES = Bound(S * A * log(8 * T / (S * A), 2))
SUM = Bound((sqrt(2) + 1) * sqrt(Z), trivial=Z, horizon=Z)


@claim(
    "jaksch10/prop-18",
    source="Jaksch, Ortner and Auer (2010), Proposition 18",
    seen="read at second hand",
    over={
        "mdp": MDPS,
        "steps": lambda mdp: up_to(3.5).map(lambda each: each * mdp.rewards.size),
        "delta": DELTAS,
    },
    bound=EPISODES,
    regimes={"random moves, six pairs or more": lambda mdp: mdp.rewards.size >= 6 and moves_at_random(mdp)},
    examples=[{"mdp": TabularMDP([[[1]]], [[1]], setting=AverageReward()), "steps": 2049, "delta": 0.05}],
    budget=Budget(instances=300, trials=600, steps=5_000_000),
)
def few_episodes(mdp: TabularMDP, steps: int, delta: float, rng: np.random.Generator) -> Iterator[Comparison]:
    """In every run of T ≥ SA steps, with S states and A actions, UCRL2 has at most SA log₂(8T/(SA)) episodes.

    An episode is a stretch with one policy. It ends when the pair that is due has been played in it as
    often as in all earlier episodes together, and at least once.
    """
    for run in watch(UCRL2(delta), mdp, steps, rng):
        times = run.steps[due := run.steps >= mdp.rewards.size]
        most = EPISODES(S=mdp.n_states, A=mdp.n_actions, T=times)
        yield at_most(run.before["episodes"][due], most, trivial=times, steps=times)


sum_over_episodes = formula(
    "jaksch10/lem-19",
    r"\sum_{k=1}^n \frac{z_k}{\sqrt{Z_{k-1}}} \le (\sqrt{2} + 1) \sqrt{Z_n}",
    [r"Z_k := \max(1, \sum_{i=1}^k z_i)", r"0 \le z_k \le Z_{k-1}"],
    says="""If 0 ≤ z_k ≤ Z_{k−1}, where Z_k = max(1, z_1 + … + z_k), then Σ_{k≤n} z_k/√Z_{k−1} ≤ (√2 + 1)√Z_n.

    Think of z_k as the visits to a pair in episode k, which at most double its count. Doubling every time
    comes ever closer to the bound.
    """,
    source="Jaksch, Ortner and Auer (2010), Lemma 19",
    seen="read at second hand",
    expected="proved",
    examples=[{"n": 30, "z": [1] + [2**k for k in range(29)]}],
    bound=SUM,
    budget=Budget(instances=500),
)
