"""Deduce a claim from the facts and from laws, by z3.

z3 is asked for values of the atoms that meet the facts and break the claim. If it finds some, the laws are
searched for lemmas that those values break, and it is asked again. So each question stays small. The claim is
proved when there are no such values.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from . import solver
from .facts import Facts, Goal, Lemma, Scene
from .laws import catalogue, exponentials, instances
from .laws.definitions import definition
from .logic import (
    TRUE,
    Proposition,
    Sign,
    atoms_in,
    both,
    compare,
    implies,
    members,
    negation,
    sign,
    signs_in,
    with_signs,
)
from .models import Model, is_opaque
from .terms import Atom

MOST_ROUNDS = 40
MOST_NUMERICAL = 10  # Rounds with tangents at the model.
MOST_TURNS = 3  # After these a law waits for the others, since a recurrence has no end of instances.
MOST_LEMMAS = 8  # That one round adds.
MOST_SETBACKS = 3  # Rounds whose lemmas were more than z3 could decide.
GENERATIONS = 2  # Lemmas bring in new atoms. Laws speak of those that are at most so far from the goal.
UNITS = (300, 1500)  # That z3 may spend on a question with each method: at first, and when all have failed.

Lines = list[str]


@dataclass
class _Question:
    facts: Facts
    claims: dict[Proposition, Lines] = field(default_factory=dict)  # With what a proof says of each.
    atoms: dict[Atom, int] = field(default_factory=dict)  # With the generation of each.

    def copy(self) -> "_Question":
        return _Question(self.facts, dict(self.claims), dict(self.atoms))

    def add(self, claim: Proposition, generation: int, lines: Lines | None = None) -> None:
        """With what defines its atoms, and the facts that bear on them."""
        if claim == TRUE or claim in self.claims:
            return
        self.claims[claim] = lines or []
        new = [atom for atom in atoms_in(claim) if atom not in self.atoms]
        self.atoms |= dict.fromkeys(new, generation)
        self.facts = self.facts.with_maxima(new)
        for atom in new:
            self.add(self._defined(atom), generation)
        for fact in self.facts.ground if new else ():
            if not set(new).isdisjoint(atoms_in(fact)):
                self.add(both(fact, self.facts.tidied(fact)), generation)

    def _defined(self, atom: Atom) -> Proposition:
        facts, y = self.facts, atom.term
        if atom.op == "inv":
            zero = sign("=", atom.args[0])
            cases = implies(zero, sign("=", y)), implies(negation(zero), compare(y * atom.args[0], "=", 1))
            return TRUE if facts.signs.nonzero(atom.args[0]) else both(*cases)
        if atom.op == "root" and (side := facts.signs.direction(atom.args[0])):
            return both(sign("≥", y), compare(y ** int(atom.args[1].constant), "=", atom.args[0] * side))
        if atom.op in ("var", "abs", "max", "min", "root", "floor") and not is_opaque(atom):
            return definition(atom)
        if atom.op in ("sup", "value"):  # The general facts say as much.
            return TRUE
        ends = zip(facts.signs.interval(y), (y, -y), strict=True)
        bounds = (
            sign("≥>"[end.open], each - end.value) for end, each in ends if isinstance(end.value, Fraction)
        )
        return both(definition(atom), *bounds)

    def scene(self) -> Scene:
        atoms = tuple(atom for atom, generation in self.atoms.items() if generation <= GENERATIONS)
        stated = [claim for claim, lines in self.claims.items() if not lines]
        return Scene(
            self.facts, atoms, tuple(dict.fromkeys(x.term for each in stated for x in signs_in(each)))
        )


class Deduction:
    """It can be taken up again, with more laws or more patience."""

    def __init__(self, goal: Goal):
        self.goal, self.budget = goal, goal.facts.budget
        self.question = _Question(goal.facts)
        self.model: Model | None = None  # The last one, and the question that it answers.
        self.answered = self.question
        self.false = False  # Whether that seems to be a true counterexample.
        self.faithful = False  # Whether it has the true values of exp, ln and so on, as far as they matter.
        self.stuck = False  # Whether z3 could not decide a question.
        self.given: Proposition = TRUE
        self.prove: Callable[[Goal], Lines | None] | None = None
        self.methods, self.numerical = list(solver.METHODS), 0
        self.turns = Counter[catalogue.Law]()
        self.tried: set[Proposition] = set()
        self._offers: dict[catalogue.Law, tuple[tuple[Atom, ...], list[Lemma]]] = {}
        self._cleared: dict[Proposition, Proposition] = {}

    def run(
        self, prove: Callable[[Goal], Lines | None] | None = None, units: tuple[int, ...] = UNITS
    ) -> Lines | None:
        """`prove` is for the premises of lemmas. Without it, the laws of sums are left out."""
        self.prove, setbacks = prove, 0
        if self.model is None:
            self.question = _Question(self.goal.facts)
            self.question.add(negation(self.goal.claim), 0)
            self.given = both(*self.question.claims)
        for _ in range(MOST_ROUNDS):
            status, values = self._ask(units)
            if status == "unsat":
                return [line for lines in self.question.claims.values() for line in lines]
            if status == "sat":
                self.model, self.answered = Model(values), self.question.copy()
            else:
                self.stuck = True
                if self.model is None or (setbacks := setbacks + 1) > MOST_SETBACKS:
                    break
                self.question = self.answered.copy()
            whole = all(x.denominator == 1 for atom, x in self.model.values.items() if atom.whole)
            real = whole and self.model.really_satisfies(self.given)
            self.false = real and not any(map(is_opaque, self.question.atoms))
            if self.false or not self._refine(self.model):
                break
        return None

    def _ask(self, allowed: tuple[int, ...]) -> solver.Answer:
        claims = [self._without_denominators(claim) for claim in self.question.claims]
        for units in allowed:
            for method in self.methods:
                if (answer := solver.ask(claims, self.budget, method, units)).status != "unknown":
                    self.methods.sort(key=lambda each: each != method)
                    return answer
        return answer

    def _without_denominators(self, claim: Proposition) -> Proposition:
        def cleared(each: Sign) -> Proposition:
            return Sign(each.op, self.question.facts.signs.cleared(each.term, each.op in "≥>")[0])

        if claim not in self._cleared:
            self._cleared[claim] = with_signs(claim, cleared)
        return self._cleared[claim]

    def _refine(self, model: Model) -> bool:
        """Add what the first law has to say that has anything to say against the model."""
        scene, self.faithful = self.question.scene(), False
        laws = catalogue.EXACT + (catalogue.OF_SUMS if self.prove else ())
        for law in sorted(laws, key=lambda each: self.turns[each] >= MOST_TURNS):
            if self._added(self._offered(law, scene), model):
                self.turns[law] += 1
                return True
        self.faithful = model.really_satisfies(both(*self.question.claims))
        curved = () if self.faithful else catalogue.OF_FUNCTIONS
        if any(self._added(self._offered(law, scene), model) for law in curved):
            return True
        if self._added(instances.whole_numbers(scene, model), model):
            return True
        if self.faithful:
            return False
        self.numerical += 1
        return self.numerical <= MOST_NUMERICAL and self._added(exponentials.numerical(scene, model), model)

    def _offered(self, law: catalogue.Law, scene: Scene) -> list[Lemma]:
        if law not in self._offers or self._offers[law][0] != scene.atoms:
            self._offers[law] = scene.atoms, list(law(scene))
        return self._offers[law][1]

    def _added(self, lemmas: Iterable[Lemma], model: Model) -> bool:
        count = 0
        for lemma, claim in self._broken(lemmas, model):
            self.tried.add(lemma.claim)
            if (lines := self._premises(lemma)) is not None:
                known = [self.question.atoms[each] for each in atoms_in(claim) if each in self.question.atoms]
                grown = self.question.copy()  # So that a budget which ends midway leaves a whole question.
                grown.add(claim, max(known, default=0) + 1, [lemma.text, *lines])
                self.question = grown
                if (count := count + 1) == MOST_LEMMAS:
                    break
        return count > 0

    def _broken(self, lemmas: Iterable[Lemma], model: Model) -> Iterator[tuple[Lemma, Proposition]]:
        for lemma in lemmas:
            self.budget.spend()
            if lemma.claim not in self.tried and not model.satisfies(lemma.claim):
                claim = both(*(part for part in members(lemma.claim) if not model.satisfies(part)))
                if claim not in self.question.claims:
                    yield Lemma(lemma.text, claim, lemma.premises) if claim != lemma.claim else lemma, claim

    def _premises(self, lemma: Lemma) -> Lines | None:
        lines: Lines = []
        for premise in lemma.premises:
            if self.prove is None or (found := self.prove(premise)) is None:
                return None
            lines += found
        return lines
