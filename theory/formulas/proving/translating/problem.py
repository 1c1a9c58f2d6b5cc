"""A formula as facts, the conditions under which its sides are defined, and what it claims."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from ...formula import Formula, Relation
from ...tree import COMPARISONS
from ..budget import Budget
from ..facts import Facts
from ..logic import TRUE, ForAll, both, compare, either, inside
from ..terms import ONE, Term, Unsupported, fresh
from .entries import Translator
from .scopes import Loop, Scope
from .spans import span

ROUNDS = 2  # In which facts with an open index bring in more members. The evaluator has no fewer.


@dataclass(frozen=True)
class Problem:
    facts: Facts
    conditions: tuple[ForAll, ...]
    claims: tuple[ForAll, ...]


def translated(formula: Formula, budget: Budget, sizes: Mapping[str, int] = {}) -> Problem:
    """A fact that has no translation is left out. Raises `Unsupported` if the conclusion has none."""
    own = Translator(formula, sizes)
    claims = [_relation(own, link, {}) for link in formula.conclusion]
    conditions = tuple(dict.fromkeys(each.claim for each in own.conditions))
    unsettled = [fact for fact in formula.facts if any(each.low is None for each in fact.over)]
    known = [each for fact in formula.facts if fact not in unsettled for each in _fact(own, fact, {})]
    known += _kinds(own)
    plain = _known(budget, [each for each in known if not each.indices])
    found: dict[Relation, list[ForAll]] = {}
    for fact in unsettled * (ROUNDS if len(unsettled) > 1 else 1):
        opened = (each.index for each in fact.over if each.low is None)
        spans = {name: span(formula, fact, name, fresh(name), own.uses, plain) for name in opened}
        found[fact] = _fact(own, fact, spans)
    for order in own.orders:
        if not Facts(budget).assuming(order.guard).holds(order.claim):
            raise Unsupported
    known += [each for parts in (*found.values(), *own.equations.values()) for each in parts]
    return Problem(_known(budget, known), conditions, tuple(claims))


def _known(budget: Budget, facts: list[ForAll]) -> Facts:
    """Each is simplified by the plainest ones."""
    plain = Facts(budget)
    for fact in sorted(
        (each for each in facts if not each.indices), key=lambda each: sum(map(len, inside(each.claim)))
    ):
        plain = plain.assuming(fact)
    rough = plain.assuming(*(each for each in facts if each.indices))
    return plain.assuming(*(tidied(each, rough) for each in facts if each.indices))


def tidied(fact: ForAll, facts: Facts) -> ForAll:
    guard = facts.tidied(fact.guard)
    return ForAll(fact.indices, guard, facts.assuming(guard).tidied(fact.claim))


def _fact(own: Translator, fact: Relation, spans: Mapping[str, Loop]) -> list[ForAll]:
    """It says that its sides are defined, too."""
    before = len(own.conditions), len(own.uses), dict(own.equations)
    try:
        stated = _relation(own, fact, spans)
    except Unsupported:
        del own.uses[before[1] :]
        own.equations = before[2]
        return []
    return [*(each.claim for each in own.conditions[before[0] :] if each.exact), stated]


def _relation(own: Translator, relation: Relation, spans: Mapping[str, Loop]) -> ForAll:
    if relation.op not in COMPARISONS:
        raise Unsupported
    scope = Scope()
    for name, low, high in relation.over:
        if low is None or high is None:
            loop = spans.get(name) or Loop(fresh(name), TRUE, ())
            scope = replace(scope, loops=(*scope.loops, loop)).binding(name, loop.index.term)
        else:
            scope = scope.looping(*own.limits(low, high, scope), name)[1]
    if relation.where:
        scope = scope.only_if(own.test(relation.where, (), scope))
    at: list[Term] = []
    for size in max(relation.left.shape, relation.right.shape, key=len):
        index, scope = scope.looping(ONE, own.size(size))
        at.append(index.term)
    left, right = (own.value(side, tuple(at), scope) for side in (relation.left, relation.right))
    return scope.everywhere(compare(left, relation.op, right))


def _kinds(own: Translator) -> Iterator[ForAll]:
    """What the declarations say: a matrix is symmetric, or each entry is one of a few values."""
    for name, each in own.formula.variables.items():
        if name not in own.sizes and (each.among or each.kind == "symmetric"):
            indices = tuple(fresh("i") for _ in range(each.axes + len(each.shape)))
            at = tuple(index.term for index in indices)
            member = own.member(name, at)
            if each.kind == "symmetric":
                yield ForAll(
                    indices, TRUE, compare(member, "=", own.member(name, (*at[:-2], at[-1], at[-2])))
                )
            with suppress(Unsupported):
                values = [own.value(value, (), Scope()) for value in each.among]
                if values and not any(atom.args for value in values for atom in value.inside):
                    numbers = [value.value for value in values if value.value is not None]
                    hull = (
                        [compare(member, "≥", min(numbers)), compare(member, "≤", max(numbers))]
                        if len(numbers) == len(values)
                        else []
                    )
                    yield ForAll(
                        indices, TRUE, both(*hull, either(*(compare(member, "=", x) for x in values)))
                    )
