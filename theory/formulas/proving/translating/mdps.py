"""The notation of MDPs as terms. A value or an occupancy is an atom, which holds the tables that it is of."""

from typing import TYPE_CHECKING

from ...tree import Call, Tree
from .. import functions as f
from ..logic import between, both, compare, sign
from ..processes import Process
from ..terms import ONE, ZERO, Term, Unsupported
from . import arrays
from .scopes import At, Scope

if TYPE_CHECKING:
    from .entries import Translator

OPERATIONS = (
    *("V", "Q", "A", "occupancy", "pair occupancy", "optimal policy", "greedy", "greedy for V", "bellman"),
    *("under policy", "next average"),
)
MOST_WRITTEN_OUT = 2  # Applications of a Bellman operator.


def _table(own: "Translator", tree: Tree, scope: Scope, distribution: bool = False) -> Term:
    def body(at: At, inner: Scope) -> Term:
        return arrays.mass(own, tree, at, inner) if distribution else own.value(tree, at, inner)

    return arrays.folded(own, "table", tree.shape, scope, body)


def _process(
    own: "Translator", model: Tree, policy: Tree | None, scope: Scope, solved: bool = True
) -> Process:
    assert isinstance(model, Call)
    rewards, transitions, discount = model.args
    gamma = own.value(discount, (), scope)
    if solved and own.formula.setting == "discounted":
        own.require(both(sign("≥", gamma), compare(gamma, "<", 1)), scope, exact=False)
    chosen = ZERO if policy in (None, Call("best")) or not policy else _table(own, policy, scope, True)
    return Process(_table(own, rewards, scope), _table(own, transitions, scope, True), gamma, chosen)


def entry(own: "Translator", tree: Call, at: At, scope: Scope) -> Term:
    first, *rest = tree.args
    match tree.op:
        case "greedy":
            return _greedy(own, tree, at, scope, lambda pair, inner: own.value(first, pair, inner))
        case "under policy" | "next average":
            return _averaged(own, tree, at, scope)
        case "bellman":
            return _bellman(own, tree, at, scope)
        case "greedy for V":
            process, values = _process(own, first, None, scope, False), _table(own, rest[0], scope)
            return _greedy(
                own, tree, at, scope, lambda pair, _: process.backup(lambda s: f.entry(values, s), pair)
            )
    process = _process(own, first, rest[0] if rest else None, scope)
    match tree.op:
        case "V":
            return process.value(at)
        case "Q" | "A":
            return process.q_value(at) - (process.value(at[:-1]) if tree.op == "A" else 0)
        case "optimal policy":
            return _greedy(own, tree, at, scope, lambda pair, _: process.q_value(pair))
    states = tree.shape[process.staged : process.staged + 1]
    if rest[1].shape:
        start = _table(own, rest[1], scope, True)
    else:
        own.require(between(1, state := own.whole(rest[1], scope), own.size(states[0])), scope, exact=False)
        start = arrays.folded(own, "table", states, scope, lambda s, _: f.indicator("=", s[0] - state))
    if tree.op == "occupancy":
        return process.occupancy(start, at)
    return process.occupancy(start, at[:-1]) * f.entry(process.policy, *at)


def _greedy(own: "Translator", tree: Call, at: At, scope: Scope, q_value: arrays.Body) -> Term:
    best = arrays.folded(own, "argmax", tree.shape[-1:], scope, lambda a, inner: q_value(at[:-1] + a, inner))
    return f.indicator("=", at[-1] - best)


def _averaged(own: "Translator", tree: Call, at: At, scope: Scope) -> Term:
    table, policy, *values = tree.args
    axes = len(policy.shape) - 1

    def by_policy(of: Tree, state: At, after: At, outer: Scope) -> Term:
        def term(a: At, inner: Scope) -> Term:
            return arrays.mass(own, policy, state + a, inner) * own.value(of, state + a + after, inner)

        return arrays.folded(own, "sum", policy.shape[-1:], outer, term)

    if not values:
        return by_policy(table, at[:axes], at[axes:], scope)
    if len(table.shape) != 3 or axes != 1:
        raise Unsupported
    return arrays.folded(
        own,
        "sum",
        table.shape[-1:],
        scope,
        lambda s, inner: own.value(table, at + s, inner) * by_policy(values[0], s, (), inner),
    )


def _bellman(own: "Translator", tree: Call, at: At, scope: Scope) -> Term:
    model, policy, stage, start, count = tree.args
    process, values, times = (
        _process(own, model, policy, scope, False),
        _table(own, start, scope),
        own.whole(count, scope),
    )
    own.require(sign("≥", times), scope, exact=False)
    if process.staged:
        own.require(between(ONE, h := own.whole(stage, scope), process.horizon), scope, exact=False)
        process = process.stage(h)
    if times.value is not None and 0 <= times.value <= MOST_WRITTEN_OUT:
        return process.applied(lambda *entry: f.entry(values, *entry), at, int(times.value))
    return process.iterate(values, times, at)
