"""Where in a formula a tree stands: which names are bound there, and when it is evaluated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from ..logic import TRUE, ForAll, Proposition, between, both
from ..terms import Atom, Term, fresh

At = tuple[Term, ...]  # An entry of a vector or a table.
Binding = Callable[[At, "Scope"], Term]  # The value of a parameter, where it is used.


@dataclass(frozen=True)
class Loop:
    """An index that takes every value that meets the guard. The least and the greatest are among its ends."""

    index: Atom
    guard: Proposition
    ends: tuple[Term, ...]


@dataclass(frozen=True)
class Scope:
    values: Mapping[str, Binding] = field(default_factory=dict)
    loops: tuple[Loop, ...] = ()
    evaluated: Proposition = TRUE  # Where else it is not, it uses no member of a family.
    needed: Proposition = TRUE  # Where else it need not be defined.
    exact: bool = True  # Whether the formula is surely undefined where a condition fails here.
    recursion: tuple[str, Term] | None = None  # The member whose definition this is.

    def looping(self, low: Term, high: Term, name: str = "") -> tuple[Atom, "Scope"]:
        index = fresh(name or "i")
        inner = replace(self, loops=(*self.loops, Loop(index, between(low, index.term, high), (low, high))))
        return index, inner.binding(name, index.term) if name else inner

    def binding(self, name: str, value: Term) -> "Scope":
        return replace(self, values={**self.values, name: lambda at, scope: value})

    def only_if(self, test: Proposition) -> "Scope":
        return replace(self, needed=both(self.needed, test))

    def everywhere(self, claim: Proposition) -> ForAll:
        guard = both(*(loop.guard for loop in self.loops), self.evaluated, self.needed)
        return ForAll(tuple(loop.index for loop in self.loops), guard, claim)
