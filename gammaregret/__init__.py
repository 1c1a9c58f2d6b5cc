"""The theorems of discounted reinforcement learning, as tests that can fail."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .theory.agents import check_agent
    from .theory.checking import Budget, Verdict, all_of, at_least, at_most, check, claim, equal, load_witness

__all__ = [
    "Budget",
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


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` and the pytest plugin load nothing heavy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(
        import_module(".theory.agents" if name == "check_agent" else ".theory.checking", __name__), name
    )


def __dir__() -> list[str]:
    return __all__
