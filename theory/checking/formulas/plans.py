"""The order in which the variables get their values, so that each fact limits the last variable in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from ...formulas.formula import LOEWNER, Formula, Relation, Variable
from ...formulas.tree import Call, Symbol, Tree, free_names, walk
from .limits import Limit, Scaling, solved


@dataclass(frozen=True)
class Step:
    variable: Variable
    limits: tuple[Limit, ...]
    scalings: tuple[Scaling, ...]
    centre: Tree | None = None  # What it is drawn near, as V is near V* in a formula with V − V*.

    @property
    def recursive(self) -> bool:
        return any(limit.recursive for limit in self.limits)


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    facts: tuple[Relation, ...]  # That a point of these variables must be tested against.

    @cached_property
    def solved(self) -> list[Relation]:
        limits = [each.fact for step in self.steps for each in step.limits]
        return limits + [each.fact for step in self.steps for each in step.scalings]


def plan_of_sizes(formula: Formula) -> Plan:
    facts = [fact for fact in _with_implied(formula) if _is_about_sizes(formula, fact)]
    return _plans(formula, formula.sizes, facts)[0]


def plans_of(formula: Formula) -> list[Plan]:
    """For the variables that are no sizes. What is hard to reach in one order is often easy in another."""
    names = [name for name in formula.variables if name not in formula.sizes]
    return _plans(
        formula, names, [fact for fact in _with_implied(formula) if not _is_about_sizes(formula, fact)]
    )


def _is_about_sizes(formula: Formula, fact: Relation) -> bool:
    return not fact.over and set(formula.variables_in(fact.names)) <= set(formula.sizes)


def _with_implied(formula: Formula) -> list[Relation]:
    """With a ≤ c for each a ≤ b ≤ c, or else an a that is drawn before b may leave it no room."""
    rising = [
        replace(fact, op={"≥": "≤", ">": "<"}[fact.op], left=fact.right, right=fact.left)
        if fact.op in ("≥", ">")
        else fact
        for fact in formula.facts
        if fact.op in ("<", "≤", "≥", ">") and fact.where is None
    ]
    stated = len(rising)
    for one in rising:
        for other in rising[:stated]:
            constant = not (free_names(one.left) and free_names(other.right))
            if (
                one.right == other.left
                and isinstance(one.right, Symbol)
                and constant
                and one.over == other.over
            ):
                implied = replace(one, op="<" if "<" in (one.op, other.op) else "≤", right=other.right)
                rising += [implied] * (implied not in rising and bool(implied.names))
    return [*formula.facts, *rising[stated:]]


def _plans(formula: Formula, names: Sequence[str], facts: Sequence[Relation]) -> list[Plan]:
    @cache
    def rules(fact: Relation, name: str) -> Sequence[Limit | Scaling]:
        variable, found = formula.variables[name], solved(formula, _as_matrices(fact), name)
        if variable.kind == "symmetric":
            return [each for each in found if isinstance(each, Scaling) or each.fact.op in LOEWNER]
        if variable.kind in ("distribution", "whole") or variable.among:
            found = [each for each in found if isinstance(each, Limit)]
        return [each for each in found if each.fact.op not in LOEWNER]

    def ordered(arrays_last: bool, backwards: bool, centres: Mapping[str, Tree] = {}) -> Plan:
        left, open_facts, steps = list(reversed(names) if backwards else names), list(facts), []
        speaks_of = {fact: formula.variables_in(fact.names) for fact in facts}

        def merit(name: str) -> tuple[float, ...]:
            own, variable = [fact for fact in open_facts if name in speaks_of[fact]], formula.variables[name]
            unsolved = sum(1 + 2 * (fact.op == "=") for fact in own if not rules(fact, name))
            equations = sum(fact.op == "=" for fact in own)
            rounded = (variable.kind == "whole" or bool(variable.among)) and equations
            scaled = sum(isinstance(rule, Scaling) for fact in own for rule in rules(fact, name))
            is_array = bool(variable.shape or variable.axes)
            is_needed = any(
                name in formula.reached(free_names(centres[each])) for each in left if each in centres
            )
            return (
                -is_needed,
                -unsolved,
                -rounded,
                -max(equations - 1, 0),
                -(scaled > 1),
                is_array == arrays_last,
            )

        while left:
            left.remove(name := max(left, key=merit))
            own = [rule for fact in open_facts if name in speaks_of[fact] for rule in rules(fact, name)]
            open_facts = [fact for fact in open_facts if name not in speaks_of[fact]]
            limits = tuple(each for each in own if isinstance(each, Limit))
            scalings = tuple(each for each in own if isinstance(each, Scaling))
            known = name in centres and set(formula.variables_in(free_names(centres[name]))) <= {
                *left,
                *formula.sizes,
            }
            steps.append(Step(formula.variables[name], limits, scalings, centres[name] if known else None))
        return Plan(tuple(reversed(steps)), tuple(fact for fact in facts if fact in formula.facts))

    found = [ordered(False, True), ordered(True, False), ordered(False, False)]
    if centres := _centres(formula, names):
        found.insert(1, ordered(True, False, centres))
    return list({frozenset(plan.steps): plan for plan in reversed(found)}.values())[::-1]


def _centres(formula: Formula, names: Sequence[str]) -> dict[str, Tree]:
    """Many bounds are tight only where two things whose difference they measure are close."""
    pairs: list[tuple[Tree, Tree]] = [
        (Symbol(rf"\hat{{{name}}}"), Symbol(name, (), each.shape))
        for name, each in formula.variables.items()
        if not each.axes
    ]
    for node in (node for tree in formula.trees for node in walk(tree)):
        if isinstance(node, Call) and node.op in ("-", "KL", "TV", "binary KL"):
            one, other = (
                each.args[0] if isinstance(each, Call) and each.op == "entry" else each for each in node.args
            )
            pairs += [(one, other), (other, one)]
    centres: dict[str, Tree] = {}
    for symbol, centre in pairs:
        variable = formula.variables.get(symbol.name) if isinstance(symbol, Symbol) else None
        if (
            variable
            and variable.name in names
            and variable.kind in ("real", "distribution")
            and not variable.axes
        ):
            needs = formula.reached(free_names(centre))
            known = needs and all(each in formula.variables or each in formula.definitions for each in needs)
            if known and centre.shape == variable.shape and not {variable.name, *centres} & set(needs):
                centres.setdefault(variable.name, centre)
    return centres


def _as_matrices(fact: Relation) -> Relation:
    """λ_min(A) ≥ c is A ⪰ cI."""
    for side, end, op in (
        (fact.left, fact.right, fact.op),
        (fact.right, fact.left, {"≤": "≥", "<": ">"}.get(fact.op)),
    ):
        if isinstance(side, Call) and side.op == "eigmin" and op in ("≥", ">") and not free_names(end):
            shape = side.args[0].shape
            scaled = Call("*", (end, Call("identity", (), shape)), shape)
            return replace(fact, op="⪰" if op == "≥" else "≻", left=side.args[0], right=scaled)
    return fact
