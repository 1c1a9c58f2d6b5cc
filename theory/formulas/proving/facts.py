"""What is known at one place in a proof, and the goals, steps and lemmas that proofs are made of."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from .budget import CHARACTERS, Budget
from .laws.definitions import definition, extremes, termwise_bounds, without_extremes
from .logic import (
    TRUE,
    ForAll,
    Proposition,
    Sign,
    between,
    both,
    either,
    implies,
    inside,
    members,
    negation,
    signs_in,
    truth,
    with_terms,
)
from .matching import bindings, candidates, instantiated, subjects
from .signs import Signs
from .simplifying import Simplifier
from .terms import Atom, Term, fresh


class Facts:
    def __init__(
        self,
        budget: Budget,
        ground: tuple[Proposition, ...] = (),
        general: tuple[ForAll, ...] = (),
        nesting: int = 0,
        parent: "Facts | None" = None,
        news: frozenset[str] = frozenset(),
    ):
        """`parent` has some of these facts, and `news` the names of the variables in the others."""
        self.parent, self.news = parent, news
        self.budget, self.ground, self.general, self.nesting = budget, ground, general, nesting
        self.signs = Signs(self)
        self.simplified: Callable[[Term], Term] = Simplifier(self)
        self._about: dict[Atom, list[Sign]] = {}
        self._ranges: dict[tuple[Term, Term], tuple[Atom, Facts]] = {}

    def assuming(self, *claims: Proposition | ForAll, notable: bool = True) -> "Facts":
        """Claims that are not `notable` change the sign and the form of no sum."""
        ground, general = list(self.ground), list(self.general)
        for claim in claims:
            if isinstance(claim, ForAll) and claim.indices:
                parts = (each for part in members(claim.claim) for each in without_extremes(part))
                general += [ForAll(claim.indices, claim.guard, each) for each in parts]
            else:
                plain = implies(claim.guard, claim.claim) if isinstance(claim, ForAll) else claim
                ground += [each for part in members(self.tidied(plain)) for each in without_extremes(part)]
        stated = [ForAll((), TRUE, each) for each in ground[len(self.ground) :]] + general[
            len(self.general) :
        ]
        for fact in [each for one in stated for each in termwise_bounds(one)] if notable else ():
            general += [ForAll(fact.indices, fact.guard, each) for each in without_extremes(fact.claim)]
        known = tuple(dict.fromkeys(ground)), tuple(dict.fromkeys(general))
        if known == (self.ground, self.general):
            return self
        added = [*known[0][len(self.ground) :], *(each.claim for each in known[1][len(self.general) :])]
        news = {atom.name for each in added if notable for atom in inside(each) if atom.name}
        return Facts(self.budget, *known, self.nesting, self, frozenset(news))

    def with_maxima(self, atoms: Iterable[Atom]) -> "Facts":
        """With the fact that each maximum among the atoms is at least each of its terms."""
        facts = (each for atom in atoms if atom.op in ("sup", "argmax") for each in extremes(atom))
        return self.assuming(*facts, notable=False)

    def origin(self, atom: Atom) -> "Facts":
        """Fewer facts, which say as much of this atom. What is costly is worked out there, only once."""
        facts = self
        if atom.height:
            names = {each.name for each in atom.inside}
            while facts.parent and facts.news.isdisjoint(names):
                facts = facts.parent
        return facts

    def within(self, low: Term, high: Term) -> tuple[Atom, "Facts"]:
        """An index of which nothing is known here, and the facts with it between these limits."""
        if (low, high) not in self._ranges:
            index = fresh("ijklm"[min(self.nesting, 4)])
            ground = tuple(dict.fromkeys(self.ground + members(between(low, index.term, high))))
            self._ranges[low, high] = (
                index,
                Facts(self.budget, ground, self.general, self.nesting + 1, self, frozenset([index.name])),
            )
        return self._ranges[low, high]

    def holds(self, claim: Proposition) -> bool:
        """Whether it follows by signs and bounds alone, with no solver."""
        return truth(claim, self.signs.holds)

    def tidied(self, claim: Proposition) -> Proposition:
        """The same claim here, with simpler terms and without the alternatives that are plainly false."""
        return self._pruned(with_terms(claim, self.simplified))

    def _pruned(self, claim: Proposition) -> Proposition:
        if isinstance(claim, Sign):
            return claim
        if claim.op == "and":
            return both(*map(self._pruned, claim.parts))
        return either(*(self._pruned(part) for part in claim.parts if not self.holds(negation(part))))

    def instances(
        self, atoms: Iterable[Atom], subject: Atom | None = None
    ) -> Iterator[tuple[Proposition, Proposition]]:
        """The guard and the claim of each general fact, where it bears on the atoms."""
        found = candidates(atoms)
        for fact in self.general if found else ():
            if subject is None or (subject.op, subject.name) in subjects(fact):
                for values in bindings(fact, found):
                    guard, claim = instantiated(fact, values)
                    self.budget.spend(1 + sum(len(each.term.key) for each in signs_in(claim)) / CHARACTERS)
                    if subject is None or any(subject in each.term.atoms for each in signs_in(claim)):
                        yield TRUE if self.holds(guard) else guard, claim

    def about(self, atom: Atom) -> list[Sign]:
        """The comparisons that are known to hold, in which the atom stands outside all others."""
        if atom not in self._about:
            own = definition(atom)
            if atom.op == "argmax" and self.signs.positive(atom.args[1] - atom.args[0]):
                own = between(atom.args[0], atom.term, atom.args[1])
            self._about[atom] = plain = self._plain.get(atom, []) + _comparisons(atom, [own])
            try:  # Until the rest is found, those stand in for it.
                claims = [claim for guard, claim in self.instances([atom], atom) if guard == TRUE]
            finally:
                del self._about[atom]
            self._about[atom] = plain + _comparisons(atom, claims)
        return self._about[atom]

    @cached_property
    def _plain(self) -> dict[Atom, list[Sign]]:
        found: dict[Atom, list[Sign]] = {}
        for fact in self.ground:
            if isinstance(fact, Sign):
                for atom in fact.term.atoms:
                    found.setdefault(atom, []).append(fact)
        return found


def _comparisons(atom: Atom, claims: Iterable[Proposition]) -> list[Sign]:
    parts = (part for claim in claims for part in members(claim))
    return [each for each in parts if isinstance(each, Sign) and atom in each.term.atoms]


@dataclass(frozen=True)
class Goal:
    facts: Facts
    claim: Proposition


@dataclass(frozen=True)
class Step:
    """If these goals hold, so does the one that the rule was given."""

    text: str
    goals: tuple[Goal, ...]


@dataclass(frozen=True)
class Lemma:
    """It holds wherever the facts do, once its premises are proved."""

    text: str
    claim: Proposition
    premises: tuple[Goal, ...] = ()


@dataclass(frozen=True)
class Scene:
    """What a law may speak of."""

    facts: Facts
    atoms: tuple[Atom, ...]
    terms: tuple[Term, ...]  # Those that the goal and the facts compare with 0, the goal's first.

    def of(self, *ops: str) -> list[Atom]:
        return [atom for atom in self.atoms if atom.op in ops]
