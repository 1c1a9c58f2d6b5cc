"""A family that is defined by itself is a family with two facts: its first members, and its equation.

The equation is granted only if each member rests on earlier ones, since otherwise no family might meet it.
A recursion that starts at a number runs up from it, and any other runs down, as from H + 1.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...formula import Definition
from ...tree import Symbol, children, offset, walk
from ..logic import ForAll, between, compare
from ..terms import ONE, Term, Unsupported, fresh, variable
from .scopes import At, Loop, Scope

if TYPE_CHECKING:
    from .entries import Translator


def _start(own: "Translator", definition: Definition) -> tuple[Term, int, list[int]]:
    """The first case's index, the direction, and the positions of the cases in the order of their indices."""
    indices = [indices[0] for indices, _ in definition.cases]
    names = {name for index in indices for name in own.formula.names_in(index)}
    if len(definition.parameters) != 1 or names & {*definition.parameters, *own.formula.recursive}:
        raise Unsupported
    terms = [own.value(index, (), Scope()) for index in indices]
    direction = -1 if names else 1
    order = sorted(range(len(terms)), key=lambda at: terms[at].constant * direction)
    first = terms[order[0]]
    if not first.whole or any(terms[at] != first + k * direction for k, at in enumerate(order)):
        raise Unsupported
    return first, direction, order


def member(own: "Translator", tree: Symbol, at: At, scope: Scope) -> Term:
    from .entries import Use

    definition = own.formula.definitions[tree.name]
    first, direction, _ = _start(own, definition)
    index = own.whole(tree.indices[0], scope)
    own.require(compare((index - first) * direction, "≥", 0), scope, exact=False)
    own.uses.append(Use(tree.name, (index,), scope))
    if scope.recursion and scope.recursion[0] in own.formula.reached(definition.names):
        name, later = scope.recursion
        same_step = (
            tree.name < name
            if _rests_on(own, name, tree.name) == _rests_on(own, tree.name, name)
            else _rests_on(own, name, tree.name)
        )
        own.orders.append(scope.everywhere(compare((later - index) * direction, "≥", int(not same_step))))
        if _start(own, own.formula.definitions[name])[1] != direction:
            raise Unsupported
    else:
        _require_earlier(own, tree, index, replace(scope, exact=False))
    return variable(tree.name, (index, *at)).term


def _rests_on(own: "Translator", name: str, other: str) -> bool:
    """Whether a member speaks of the other's member with the same index."""
    definition = own.formula.definitions[name]
    same = (definition.parameters[0], definition.shifts[0])
    symbols = (node for node in walk(definition.body) if isinstance(node, Symbol) and node.name == other)
    return any(offset(each.indices[0]) == same for each in symbols)


def _require_earlier(own: "Translator", tree: Symbol, index: Term, scope: Scope) -> None:
    """All members up to this one must be defined, and so must those of the families that it recurs with."""
    formula = own.formula
    reached = formula.reached([tree.name])
    group = [name for name in reached if name in formula.recursive and formula.definitions[name].cases]
    group = [name for name in group if tree.name in formula.reached([name])]
    if len(group) > 2:
        raise Unsupported
    for name in group:
        definition, uses = formula.definitions[name], len(own.uses)
        first, direction, order = _start(own, definition)
        k, start = fresh(definition.parameters[0]), first + len(order) * direction
        ends = (start, index)[::direction]
        loop = Loop(k, between(ends[0], k.term, ends[1]), ends)
        _equations(own, name, k.term, replace(scope, loops=(*scope.loops, loop)), scope)
        if name != tree.name or not _is_stepwise(definition, direction):
            del own.uses[uses:]  # The evaluator may not read them all.
        if name not in own.equations:
            own.equations[name] = []
            lengths = len(own.conditions), len(own.uses)
            loop = Loop(k, compare((k.term - start) * direction, "≥", 0), ())
            own.equations[name] = _equations(own, name, k.term, Scope(loops=(loop,)), Scope())
            del own.conditions[lengths[0] :], own.uses[lengths[1] :]


def _is_stepwise(definition: Definition, direction: int) -> bool:
    """Whether each member speaks of the one before it, outside all sums and other definitions."""
    before, pending = (definition.parameters[0], definition.shifts[0] - direction), [definition.body]
    for node in pending:
        if isinstance(node, Symbol) and node.name == definition.name and offset(node.indices[0]) == before:
            return True
        pending += children(node) if hasattr(node, "args") else ()
    return False


def _equations(own: "Translator", name: str, k: Term, scope: Scope, outer: Scope) -> list[ForAll]:
    definition, found = own.formula.definitions[name], []
    shape = next(
        node.shape for tree in own.formula.trees for node in walk(tree) if getattr(node, "name", "") == name
    )
    parts = [(k, definition.body, scope)]
    parts += [(own.value(indices[0], (), Scope()), value, outer) for indices, value in definition.cases]
    for index, body, there in parts:
        uses = len(own.uses)
        inner = replace(there, values={}, recursion=(name, index))
        inner, at = inner.binding(definition.parameters[0], index - definition.shifts[0]), []
        for size in shape:
            entry, inner = inner.looping(ONE, own.size(size))
            at.append(entry.term)
        claim = compare(variable(name, (index, *at)).term, "=", own.value(body, tuple(at), inner))
        found.append(inner.everywhere(claim))
        if body is not definition.body and len(definition.cases) > 1:
            del own.uses[uses:]
    return found
