"""A point as the arguments of a witness, and back.

They are named as the symbols are, without the backslash. A vector is a list, and so is a family that starts
at 1; any other is a dict by index. The rewards, the transitions and the discount make up `mdp`.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from ...._base.errors import InputError
from ....mdps import TabularMDP
from ...formulas.evaluating import reals
from ...formulas.evaluating.arithmetic import Array, TooLarge
from ...formulas.evaluating.exact import EXACT, Undecided
from ...formulas.evaluating.extents import extents
from ...formulas.formula import Formula
from ...formulas.tree import Symbol
from ...formulas.typesetting import python_name
from ...statements.claims import Arguments
from ..witnesses.exact_mdp import ExactMDP
from .building import Point, Space
from .limits import BRANCH
from .plans import Plan
from .points import Exact, normalised

GAMMA = r"\gamma"
MODELS = {"mdp": ("P", "r"), "hat_mdp": (r"\hat{P}", r"\hat{r}")}


def argument_names(formula: Formula) -> dict[str, str]:
    """A family a_i is `a`, or `a_i` if there is an a too."""
    found: dict[str, str] = {}
    for name in sorted([*formula.variables, *formula.equated], key=lambda each: (each.count("#"), each)):
        plain = python_name(name)
        while plain in (*found.values(), *MODELS):
            plain += "_i" if "#" in name else "_"
        found[name] = plain
    return found


def _nested(values: Any, box: Sequence[range], whole: bool) -> Any:
    if not isinstance(values, np.ndarray):
        number = reals.fraction(values) if isinstance(values, fmpq) else Fraction(int(values))
        return int(number) if whole else number
    items = [_nested(each, box[1:], whole) for each in values]
    return dict(zip(box[0], items, strict=True)) if box and box[0].start != 1 and items else items


def _is_rational(values: Array) -> bool:
    return values.dtype != object or all(isinstance(each, fmpq) for each in values.flat)


def arguments_of(space: Space, point: Mapping[str, Array]) -> Arguments:
    """The root of an equation is left out if it is no fraction."""
    formula, names = space.formula, argument_names(space.formula)
    values = {name: point[name] for name in formula.variables}
    evaluator = space.evaluator(point, EXACT)
    for name, definition in formula.definitions.items():
        if "#" not in name and (
            name in formula.equated or name in (GAMMA, *MODELS["mdp"], *MODELS["hat_mdp"])
        ):
            try:
                values[name] = evaluator.value(Symbol(name, (), definition.body.shape))
            except (Undecided, TooLarge):
                continue
    values = {name: each[0] for name, each in values.items() if _is_rational(each)}
    arguments: Arguments = {}
    for argument, (transitions, rewards) in MODELS.items() if formula.setting else ():
        if np.ndim(values.get(transitions, 0)) == 3 + (formula.setting == "episodic"):
            table = values.pop(transitions)
            means = (
                values.pop(rewards)
                if np.shape(values.get(rewards, 0)) == table.shape[:-1]
                else table[..., 0] * 0
            )
            gamma = None if formula.setting == "episodic" else _nested(values.get(GAMMA, 0), (), False)
            arguments[argument] = ExactMDP(_nested(table, (), False), _nested(means, (), False), gamma)
    hidden = ("S", "A", *["H"] * (formula.setting == "episodic")) if arguments else ()
    for name in sorted(
        values.keys() & names.keys() - {*hidden},
        key=lambda each: (each not in space.sizes, list(values).index(each)),
    ):
        whole = name in formula.variables and formula.variables[name].kind == "whole"
        arguments[names[name]] = _nested(values[name], space.extents.boxes.get(name, ()), whole)
    return arguments


def _number(value: object) -> fmpq:
    """A float counts as the decimal that it is written as."""
    if isinstance(value, float | np.floating) and np.isfinite(value):
        return reals.exact(Fraction(repr(float(value))))
    if not isinstance(value, Fraction | int | np.integer):
        raise InputError(f"expected a number, not {value!r}")
    return reals.exact(value if isinstance(value, Fraction) else int(value))


def _array(value: Any) -> Array:
    def listed(each: Any) -> Any:
        items = [each[key] for key in sorted(each)] if isinstance(each, Mapping) else each
        return list(map(listed, items)) if isinstance(items, list | tuple | np.ndarray) else _number(items)

    return np.array([listed(value)], object)


def values_of(formula: Formula, arguments: Arguments) -> Point:
    """Those that it has, with the sizes that their shapes tell."""
    given = {name: arguments[own] for name, own in argument_names(formula).items() if own in arguments}
    for argument, (transitions, rewards) in MODELS.items():
        if isinstance(mdp := arguments.get(argument), ExactMDP | TabularMDP):
            table = _array(mdp.transitions)
            given = {
                transitions: normalised(table)[0] if isinstance(mdp, TabularMDP) else table[0],
                rewards: mdp.rewards,
            } | given
            given = ({} if mdp.gamma is None else {GAMMA: mdp.gamma}) | given
    values = {
        name: _array([each] if isinstance(each, fmpq) else each) if not _is_exact(each) else each[None]
        for name, each in given.items()
        if name in formula.variables
    }
    for name, array in list(values.items()):
        if formula.variables[name].kind == "distribution" and _is_rounded(given[name]):
            values[name] = normalised(array)
        shape = formula.variables[name].shape
        for size, length in zip(shape[::-1], array.shape[:0:-1], strict=False):
            if isinstance(size, Symbol) and size.name in formula.variables:
                values.setdefault(size.name, _array(length))
    return values


def _is_rounded(rows: object) -> bool:
    """Whether they are floats that sum to 1 but for rounding."""
    return isinstance(rows, np.ndarray) and rows.dtype.kind == "f" and np.allclose(rows.sum(-1), 1, 0, 1e-12)


def _is_exact(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.size > 0 and isinstance(value.flat[0], fmpq)


def space_of(formula: Formula, values: Point) -> Space:
    if missing := [name for name in formula.sizes if name not in values or values[name].shape != (1,)]:
        raise InputError(f"this instance needs a number for {argument_names(formula)[missing[0]]}")
    sizes = {}
    for name in formula.sizes:
        whole = (
            formula.variables[name].kind == "whole"
            and values[name][0].q == 1
            and abs(values[name][0]) < 2**49
        )
        sizes[name] = np.array([int(values[name][0].p) if whole else reals.rough(values[name][0])])
    try:
        return Space(formula, sizes, extents(formula, sizes))
    except TooLarge:
        raise InputError("this instance is larger than the limit of what a formula evaluates") from None


def exact_points(formula: Formula, plans: Sequence[Plan], arguments: Arguments) -> list[Exact]:
    """There are several if the root of an equation was left out, and may have either sign."""
    values, names = values_of(formula, arguments), argument_names(formula)
    space = space_of(formula, values)
    values |= {name: each for name, each in space.sizes.items() if each.dtype.kind == "i"}
    for name, shape in space.shapes.items():
        if name in values and values[name].size == 0 == np.prod(shape):
            values[name] = values[name].reshape(1, *shape)
        if name in values and values[name].shape != (1, *shape):
            raise InputError(f"{names[name]} must have the shape {shape}, and has {values[name].shape[1:]}")
    missing = [name for name in space.shapes if name not in values]
    zeros = {name: np.full((1, *space.shapes[name]), fmpq(0), object) for name in missing}
    found = []
    for plan in plans:
        roots = [
            step
            for step in plan.steps
            if step.variable.name in missing and any(each.fact.op == "=" for each in step.limits)
        ]
        if len(roots) == len(missing):
            branches = [np.array([fmpq(sign)], object) for sign in (1, -1)[: 1 + bool(missing)]]
            found += [
                Exact(space, Plan(tuple(roots), plan.facts), {**values, **zeros, BRANCH.name: each})
                for each in branches
            ]
    if not found:
        raise InputError(f"this instance needs a value for {names[missing[0]]}")
    return found if missing else found[:1]
