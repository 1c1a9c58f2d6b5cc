"""A source of claims, with all that the commands show of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType

from ... import algorithms
from ..._base.errors import InputError
from ..._base.specs import nearest
from .claims import Claim, claims_in


@dataclass(frozen=True, eq=False)
class Paper:
    """`claims` lists claims, or modules of claims.

    agents: by its name on the command line, each agent, or what makes it from the options after the name.
    bounds: by an agent's name, the claim whose `Bound` limits its regret. It is drawn beside its runs.
    exponents: by a label, the powers of T and of 1/(1 − γ) in a bound. A discounted sweep prints them.
    returns: by agent and Gymnasium id, the published return. `control` prints it beside the measured one.
    library: its results are there to be cited, so `verify` checks them only if it is asked to.
    """

    title: str
    claims: Sequence[Claim | ModuleType] = ()
    agents: "Mapping[str, Callable[..., algorithms.Agent]]" = field(default_factory=dict)
    bounds: Mapping[str, Claim] = field(default_factory=dict)
    exponents: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    returns: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    library: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.claims, list | tuple) or not all(
            isinstance(each, Claim | ModuleType) for each in self.claims
        ):
            raise InputError(f"the claims of {self.title} must be a list of claims or of modules")
        for label, powers in self.exponents.items():
            if not isinstance(powers, list | tuple) or len(powers) != 2:
                raise InputError(f"exponents[{label!r}] must be two powers, as in (0.5, 1.5)")
        for name, claim in self.bounds.items():
            if name not in self.agents and name not in shipped_agents():
                hint = nearest(name, [*self.agents, *shipped_agents()])
                raise InputError(f"bounds names {name!r}, which is neither in agents nor shipped{hint}")
            if (
                not isinstance(claim, Claim)
                or not claim.bound
                or claim.bound.lower
                or claim.bound.horizon is None
            ):
                raise InputError(
                    f"bounds[{name!r}] must be a claim with an upper bound, and that needs a horizon"
                )

    @property
    def all_claims(self) -> list[Claim]:
        listed = (claims_in(each) if isinstance(each, ModuleType) else [each] for each in self.claims)
        return list(dict.fromkeys([*(claim for claims in listed for claim in claims), *self.bounds.values()]))


def shipped_agents() -> "dict[str, Callable[..., algorithms.Agent]]":
    from ...algorithms.registry import SHIPPED  # It brings numba, which a lemma does without.

    return SHIPPED


def papers_in(module: ModuleType) -> list[Paper]:
    """The one loader, for our papers, a user's file and an installed package.

    Claims that the module holds outside any `Paper` make a paper of their own.
    """
    papers = list(dict.fromkeys(value for value in vars(module).values() if isinstance(value, Paper)))
    listed = {claim for paper in papers for claim in paper.all_claims}
    loose = [claim for claim in claims_in(module) if claim not in listed]
    return papers + [Paper(module.__name__, loose)] * bool(loose)
