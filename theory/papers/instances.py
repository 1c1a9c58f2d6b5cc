"""What the claims on policies, TD, offline data and games share."""

from functools import partial

from hypothesis import strategies as st

from ...mdps import TabularMDP
from ..strategies import magnitudes, policies, positive, reals

DISCOUNTED = r"discounted MDP; H := \frac{1}{1 - \gamma}"
LOGITS = r"\theta \in \mathbb{R}^{S \times A}; \pi_\theta := \mathrm{softmax}(\theta)"

GAMMAS = reals(0.01, 0.9) | magnitudes(0.01, 0.1).map(lambda rest: round(1 - rest, 6))
FAR_SIGHTED = {"γ ≥ 0.9": lambda mdp: mdp.gamma >= 0.9}
ROUNDING = 1e-9

random_policies = partial(policies, stochastic=True)


def positive_policies(mdp: TabularMDP) -> st.SearchStrategy[object]:
    return positive(random_policies(mdp), 0.001)


def counts(most: int) -> st.SearchStrategy[int]:
    return magnitudes(1, most).map(round)
