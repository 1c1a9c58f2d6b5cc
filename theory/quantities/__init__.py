"""What the claims measure."""

from .adversaries import exp3, hedge
from .chains import mixing_time
from .derivatives import derivative
from .dimensions import effective_dimension, log_covering_at_least, pseudo_dimension, squared_widths
from .divergences import kl, mismatch, total_variation
from .episodes import backward_induction, trajectories
from .losses import worst_regret
from .models import empirical_mdp, next_variance
from .policies import advantages, greedy, mirror_ascent, policy_gradient, soft_values, softmax
from .robustness import robust_values, worst_case
from .temporal_differences import linear_td
from .values import (
    bad_luck,
    discounted_sums,
    occupancy,
    policy_matrix,
    policy_q_values,
    policy_values,
    resolvent,
    returns,
)

__all__ = [
    "advantages",
    "backward_induction",
    "bad_luck",
    "derivative",
    "discounted_sums",
    "effective_dimension",
    "empirical_mdp",
    "exp3",
    "greedy",
    "hedge",
    "kl",
    "linear_td",
    "log_covering_at_least",
    "mirror_ascent",
    "mismatch",
    "mixing_time",
    "next_variance",
    "occupancy",
    "policy_gradient",
    "policy_matrix",
    "policy_q_values",
    "policy_values",
    "pseudo_dimension",
    "resolvent",
    "returns",
    "robust_values",
    "soft_values",
    "softmax",
    "squared_widths",
    "total_variation",
    "trajectories",
    "worst_case",
    "worst_regret",
]
