"""The theorems of reinforcement learning, as tests that can fail.

Each name is imported on first use, so that `--help` and the pytest plugin load nothing heavy.
"""

from typing import TYPE_CHECKING

from ._base.aliases import keep_released_paths
from ._base.lazy import on_first_use

if TYPE_CHECKING:
    from ._base.errors import InputError
    from .theory.agent_checks import check_agent
    from .theory.checking import check, load_witness
    from .theory.statements import Bound, Budget, Paper, Verdict, all_of, at_least, at_most, claim, equal
    from .theory.statements.obligations import Obligation, Range

__all__ = [
    "Bound",
    "Budget",
    "InputError",
    "Obligation",
    "Paper",
    "Range",
    "Verdict",
    "all_of",
    "at_least",
    "at_most",
    "check",
    "check_agent",
    "claim",
    "equal",
    "load_witness",
]

_MODULES = {
    "._base.errors": ["InputError"],
    ".theory.agent_checks": ["check_agent"],
    ".theory.checking": ["check", "load_witness"],
    ".theory.statements": [
        "Bound",
        "Budget",
        "Paper",
        "Verdict",
        "all_of",
        "at_least",
        "at_most",
        "claim",
        "equal",
    ],
    ".theory.statements.obligations": ["Obligation", "Range"],
}

if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of ours.
    __getattr__ = on_first_use(__name__, _MODULES)

keep_released_paths()


def __dir__() -> list[str]:
    return __all__
