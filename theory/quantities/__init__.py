"""What the claims measure."""

from .dimensions import effective_dimension, log_covering_at_least, pseudo_dimension, squared_widths
from .losses import worst_regret
from .values import bad_luck, discounted_sums, policy_values, returns

__all__ = [
    "bad_luck",
    "discounted_sums",
    "effective_dimension",
    "log_covering_at_least",
    "policy_values",
    "pseudo_dimension",
    "returns",
    "squared_widths",
    "worst_regret",
]
