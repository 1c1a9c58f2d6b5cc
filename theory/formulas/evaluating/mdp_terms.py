"""The value of a term that speaks of an MDP, such as V^π or 𝒯Q."""

from typing import TYPE_CHECKING

from ..tree import Call, Tree
from . import arrays, mdps
from .arithmetic import Array, TooLarge
from .arrays import take
from .scopes import Scope

if TYPE_CHECKING:
    from .evaluator import Evaluator

MOST_ITERATIONS = 10**5


def of_an_mdp(evaluator: "Evaluator", tree: Call, scope: Scope) -> Array:
    numbers, (parts, *rest) = evaluator.numbers, tree.args
    assert isinstance(parts, Call)
    kind = mdps.Episodic if evaluator.formula.setting == "episodic" else mdps.Discounted
    if parts not in evaluator.models or not scope.values.keys().isdisjoint(evaluator.formula.names_in(parts)):
        tables = evaluator.value(parts.args[0], scope), evaluator.distribution(parts.args[1], scope)
        evaluator.models[parts] = kind(numbers, *tables, evaluator.value(parts.args[2], scope))
    model = evaluator.models[parts]
    if tree.op == "greedy for V":
        return mdps.greedy(numbers, model.backup(evaluator.value(rest[0], scope)))
    policy = evaluator.distribution(rest[0], scope) if rest and rest[0] != Call("best") else None
    if tree.op == "bellman":
        return evaluator.for_each_count(
            rest[3], scope, tree, lambda n: _bellman(evaluator, model, policy, rest[1], rest[2], n, scope)
        )
    if tree.op.endswith("occupancy"):
        assert policy is not None
        states = arrays.identity(numbers, model.rewards.shape[-2])
        start = (
            evaluator.distribution(rest[1], scope)
            if rest[1].shape
            else take(numbers, states, evaluator.whole(rest[1], scope) - 1, 1, 0)
        )
        visits = model.occupancy(policy, start)
        return visits if tree.op == "occupancy" else visits[..., None] * policy
    values = model.values(policy)
    if tree.op == "V":
        return values
    q_values = model.q_values(values)
    if tree.op == "optimal policy":
        return mdps.greedy(numbers, q_values[..., :-1, :, :] if kind is mdps.Episodic else q_values)
    return q_values - values[..., None] if tree.op == "A" else q_values


def _bellman(
    evaluator: "Evaluator",
    model: mdps.Model,
    policy: Array | None,
    stage: Tree,
    of: Tree,
    times: int,
    scope: Scope,
) -> Array:
    if isinstance(model, mdps.Episodic):
        at = evaluator.whole(stage, scope) - 1
        tables = (
            take(evaluator.numbers, model.rewards, at, 2, 0),
            take(evaluator.numbers, model.transitions, at, 3, 0),
        )
        model = mdps.Model(evaluator.numbers, *tables, model.gamma)
        policy = None if policy is None else take(evaluator.numbers, policy, at, 2, 0)
    if times > MOST_ITERATIONS:
        raise TooLarge
    values = evaluator.value(of, scope) if times >= 0 else evaluator.undefined(of)
    for _ in range(times):
        if len(of.shape) == 1:
            values = model.state_values(model.backup(values), policy)
        else:
            values = model.backup(model.state_values(values, policy))
        values, evaluator.steps = evaluator.numbers.shortened(values), evaluator.steps + 8
        evaluator.entries += values.size * 8
    return values
