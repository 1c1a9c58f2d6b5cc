"""The value of a term that speaks of an MDP, such as V^π or 𝒯Q."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..tree import Call, Tree
from . import arrays, mdps
from .arithmetic import Array, TooLarge
from .arrays import take
from .scopes import Scope

if TYPE_CHECKING:
    from .evaluator import Evaluator

MOST_ITERATIONS = 10**5


def _model(evaluator: "Evaluator", tree: Call, scope: Scope) -> mdps.Discounted | mdps.Episodic:
    """One that depends on no index is kept, and with it its optimal values."""
    parts = tree.args[0]
    assert isinstance(parts, Call)
    rewards, transitions, *others = key = parts.args + tree.args[2:3] * tree.op.startswith("soft")
    fixed = all(scope.values.keys().isdisjoint(evaluator.formula.names_in(each)) for each in key)
    if fixed and key in evaluator.models:
        return evaluator.models[key]
    plain = mdps.Episodic if evaluator.formula.setting == "episodic" else mdps.Discounted
    model = (mdps.Soft if len(others) > 1 else plain)(
        evaluator.numbers,
        evaluator.value(rewards, scope),
        evaluator.distribution(transitions, scope),
        *(evaluator.value(each, scope) for each in others),
    )
    return evaluator.models.setdefault(key, model) if fixed else model


def of_an_mdp(evaluator: "Evaluator", tree: Call, scope: Scope, direction: Array | None = None) -> Array:
    """With a `direction`, the rate at which a V, a Q or an A changes as its policy moves that way."""
    numbers, model, rest = evaluator.numbers, _model(evaluator, tree, scope), tree.args[1:]
    if tree.op == "greedy for V":
        return mdps.greedy(numbers, model.backup(evaluator.value(rest[0], scope)))
    policy = evaluator.distribution(rest[0], scope) if rest and rest[0] != Call("best") else None
    if tree.op.endswith("bellman"):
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
    if direction is not None:
        values = mdps.slope(model, values, policy, direction)
        model = replace(model, rewards=model.rewards * 0)
        evaluator.entries += values.size * values.shape[-1] * 2
    if tree.op in ("V", "soft V"):
        return values
    q_values = model.q_values(values)
    if tree.op.endswith("policy"):
        return model.best_policy(q_values[..., :-1, :, :] if isinstance(model, mdps.Episodic) else q_values)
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
