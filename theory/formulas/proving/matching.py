"""Which instances of a fact about all indices bear on some atoms. Any instance is true: these are useful."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, product

from .logic import ForAll, Proposition, inside, instance, signs_in
from .terms import BINDERS, Atom, Term

MOST_COMBINED = 16
INDEXED = ("var", "mass", "value", "occupancy", "iterate", "sum", "prod", "sup")

_Line = tuple[int, Atom, Term, Term]  # In this argument stands slope·index + rest, with the slope ±1.


@lru_cache(maxsize=1024)
def patterns(fact: ForAll) -> list[tuple[Atom, list[_Line]]]:
    found = []
    for atom in sorted(inside(fact.claim)):
        if atom.op in INDEXED:
            lines = [
                (at, index, *line)
                for at, arg in enumerate(atom.args[:2] if atom.op in BINDERS else atom.args)
                for index in fact.indices
                if (line := arg.linear_in(index)) and line[0].value in (1, -1)
                if not line[1].loose and line[1].inside.isdisjoint(fact.indices)
            ]
            found += [(atom, lines)] if lines else []
    return found


def _resembles(pattern: Atom, atom: Atom, fact: ForAll) -> bool:
    if (pattern.op, pattern.name, len(pattern.args)) != (atom.op, atom.name, len(atom.args)):
        return False
    if atom.op in BINDERS:
        return _families(pattern.args[2]) == _families(atom.args[2])
    return all(
        own == arg or own.loose or arg.loose or not own.inside.isdisjoint(fact.indices)
        for own, arg in zip(pattern.args, atom.args, strict=True)
    )


def _families(term: Term) -> set[str]:
    return {atom.name for atom in term.inside if atom.name and atom.args}


@lru_cache(maxsize=8192)
def _matches(fact: ForAll, atom: Atom) -> list[dict[Atom, Term]]:
    found = []
    for pattern, lines in patterns(fact):
        if _resembles(pattern, atom, fact):
            usable = (line for line in lines if not atom.args[line[0]].loose)
            values = {index: (atom.args[at] - rest) * slope for at, index, slope, rest in usable}
            found.append({index: value for index, value in values.items() if value.whole})
    return found


def candidates(atoms: Iterable[Atom]) -> list[Atom]:
    """Those among and within the atoms that have indices."""
    return sorted(
        {each for atom in atoms for each in (atom, *atom.inside) if each.args and each.op in INDEXED}
    )


def bindings(fact: ForAll, atoms: Sequence[Atom]) -> Iterator[tuple[Term, ...]]:
    """Values of its indices at which it speaks of one of the candidates."""
    kinds = {(pattern.op, pattern.name) for pattern, _ in patterns(fact)}
    whole: dict[tuple[Term, ...], None] = {}
    partial: dict[Atom, dict[Term, None]] = defaultdict(dict)
    for atom in atoms:
        for values in _matches(fact, atom) if (atom.op, atom.name) in kinds else ():
            if len(values) == len(fact.indices):
                whole[tuple(values[index] for index in fact.indices)] = None
            else:
                for index, value in values.items():
                    partial[index][value] = None
    combined = islice(product(*(partial[index] for index in fact.indices)), MOST_COMBINED)
    yield from dict.fromkeys((*whole, *combined))


@lru_cache(maxsize=8192)
def instantiated(fact: ForAll, values: tuple[Term, ...]) -> tuple[Proposition, Proposition]:
    """Its guard and its claim."""
    chosen = dict(zip(fact.indices, values, strict=True))
    return instance(fact.guard, chosen), instance(fact.claim, chosen)


@lru_cache(maxsize=1024)
def subjects(fact: ForAll) -> frozenset[tuple[str, str]]:
    """The operation and the name of each atom that stands outside all others in its claim."""
    return frozenset((atom.op, atom.name) for each in signs_in(fact.claim) for atom in each.term.atoms)
