"""What the claims measure."""

from .dimensions import effective_dimension, log_covering_at_least, pseudo_dimension, squared_widths
from .losses import worst_regret
from .models import empirical_mdp, next_variance
from .values import bad_luck, discounted_sums, occupancy, policy_q_values, policy_values, resolvent, returns

__all__ = [
    "bad_luck",
    "discounted_sums",
    "effective_dimension",
    "empirical_mdp",
    "log_covering_at_least",
    "next_variance",
    "occupancy",
    "policy_q_values",
    "policy_values",
    "pseudo_dimension",
    "resolvent",
    "returns",
    "squared_widths",
    "worst_regret",
]
