"""For which values a fact with an open index holds, as `evaluating/extents.py` has it, for all sizes at once.

A fact about aᵢ holds from the first member that the formula uses to the last. Whatever is granted here is
granted there too. It may be less.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from ...evaluating.extents import shifts_in
from ...formula import Formula, Relation
from ..facts import Facts
from ..functions import substitute
from ..logic import FALSE, TRUE, Proposition, both, compare, either, inside, instance, negation
from ..terms import Atom, Term
from .entries import Use
from .scopes import Loop

MOST_CORNERS = 32
MOST_ENDS = 4

End = tuple[Proposition, Term]  # Where the first holds, the second is in use.


def _corners(loops: Sequence[Loop], guard: Proposition, index: Term) -> Iterator[End]:
    if not loops:
        yield guard, index
        return
    *outer, last = loops
    matters = last.index in index.inside | inside(guard)
    for end in last.ends if matters else last.ends[:1]:
        inward = (end + 1, end - 1) if last.index in inside(guard) else ()
        for each in (end, *inward):
            values = {last.index: each}
            if (there := instance(both(last.guard, guard), values)) != FALSE:
                yield from _corners(outer, there, substitute(index, values))


def _ends(uses: Sequence[Use], name: str, axis: int, facts: Facts, sizes: Sequence[str]) -> list[End]:
    found: dict[End, None] = {}
    for use in uses:
        if use.name == name:
            corners = _corners(use.scope.loops, use.scope.evaluated, use.indices[axis])
            others = [atom for each in use.indices for atom in each.inside]
            for guard, index in islice(corners, MOST_CORNERS):
                atoms = (*others, *inside(guard))
                known = all(
                    a.op != "mass" and (a.op != "var" or a.name in sizes or a.name[0] == "§") for a in atoms
                )
                if known and all(each.whole for each in use.indices) and not facts.holds(negation(guard)):
                    found[TRUE if facts.holds(guard) else guard, index] = None
    return list(found)


def _outermost(ends: list[End], side: int, facts: Facts) -> list[End]:
    kept: list[End] = []

    def covers(one: End, other: End) -> bool:
        there = facts if other[0] == TRUE else facts.assuming(other[0])
        return there.holds(both(one[0], compare((one[1] - other[1]) * side, "≥", 0)))

    for end in ends:
        if not any(covers(each, end) for each in kept):
            kept = [each for each in kept if not covers(end, each)] + [end]
    return kept[:MOST_ENDS]


def span(formula: Formula, fact: Relation, name: str, index: Atom, uses: Sequence[Use], facts: Facts) -> Loop:
    shifts = defaultdict(list)
    for tree in fact.trees:
        for family, axis, shift in shifts_in(tree, name):
            shifts[family, axis].append(shift)
    free = {key: each for key, each in shifts.items() if key[0] in formula.variables}
    guards, limits = [], []
    for (family, axis), each in (free or shifts).items():
        ends = _ends(uses, family, axis, facts, formula.sizes)
        lows = [(guard, at - min(each)) for guard, at in _outermost(ends, -1, facts)]
        highs = [(guard, at - max(each)) for guard, at in _outermost(ends, 1, facts)]
        above = either(*(both(guard, compare(at, "≤", index.term)) for guard, at in lows))
        guards.append(
            both(above, either(*(both(guard, compare(index.term, "≤", at)) for guard, at in highs)))
        )
        limits += [at for _, at in (*lows, *highs)]
    return Loop(index, either(*guards), tuple(dict.fromkeys(limits)))
