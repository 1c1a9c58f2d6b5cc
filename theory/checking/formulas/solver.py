"""What the prover says of a formula that survived the search. Its models are only more points to judge."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq

from ...._base.errors import InputError
from ...formulas.evaluating import reals
from ...formulas.evaluating.certificates import Truth
from .arguments import space_of
from .building import Point
from .limits import BRANCH
from .plans import Plan
from .points import Exact, candidates
from .search import Search


@dataclass(frozen=True)
class Outcome:
    proof: tuple[str, ...] | None = None
    contradictory: bool = False
    points: tuple[Exact, ...] = ()  # That meet the facts, with every side defined.
    note: str = ""


def consult(search: Search, effort: float, met: bool) -> Outcome:
    """Raises `Refuted`."""
    if search.undefined or search.uncertified:
        effort /= 4  # Nothing can be proved, but a model may still refute it.
    from ...formulas.proving.prover import prove  # It brings z3, which a refutation does without.

    attempt, points = prove(search.formula, effort, met), []
    for exact in (exact for model in attempt.points for exact in _completed(search, model)):
        found = search.judge(exact)
        points += [exact] * (found.facts is Truth.TRUE and not found.undefined)
    return Outcome(attempt.proof, attempt.contradictory, tuple(points[:1]), attempt.note)


def _completed(search: Search, model: Mapping[str, Any]) -> Iterator[Exact]:
    """What the model leaves open is drawn."""
    formula, sizes = search.formula, search.sizes
    rows = [
        row
        for row in sizes.small
        if all(model.get(name, each) == each for name, each in zip(sizes.names, row, strict=True))
    ]
    defaults = dict(zip(sizes.names, next(iter(rows or sizes.small), ()), strict=False))
    given: Point = {
        name: np.array([reals.exact(model.get(name, defaults.get(name, 1)))], object) for name in sizes.names
    }
    try:
        space = space_of(formula, given)
    except InputError:
        return
    given |= {name: each for name, each in space.sizes.items() if each.dtype.kind == "i"}
    plan = search.plans[0]
    drawn = next(candidates(space, plan, search.drawer.draw(space.shapes, 1, 0)), None)
    for name, shape in space.shapes.items():
        values = drawn.values[name].copy() if drawn else np.full((1, *shape), fmpq(0), object)
        box, known = space.extents.boxes.get(name, ()), model.get(name, {})
        for indices, value in known.items() if isinstance(known, Mapping) else [((), known)]:
            at = (0, *(index - span.start for index, span in zip(indices, box, strict=False)))
            if all(index in span for index, span in zip(indices, box, strict=False)) and np.shape(
                value
            ) == np.shape(values[at]):
                values[at] = np.frompyfunc(reals.exact, 1, 1)(np.array(value, object))
        given[name] = values
    yield Exact(space, Plan((), plan.facts), given)
    if any(fact.op == "=" for fact in formula.facts):
        yield from (
            Exact(space, plan, {**given, BRANCH.name: np.array([fmpq(sign)], object)}) for sign in (1, -1)
        )
