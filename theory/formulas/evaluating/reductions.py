"""The value of a sum, a product, an extreme or a moment: its index gets an axis, which is then folded."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from ..tree import Reduce, free_names
from .arithmetic import MISSING, Array, TooLarge
from .arrays import expanded, take, with_axes
from .scopes import Scope

if TYPE_CHECKING:
    from .evaluator import Evaluator


def opened(
    evaluator: "Evaluator", scope: Scope, index: str, low: Array, high: Array, names: Sequence[str]
) -> tuple[Scope, Array]:
    """The scope in which the index runs over all that its limits allow, and where it is within them."""
    sound = (low > MISSING // 2) & (high > MISSING // 2) & (low <= high)
    first, last = (
        (int(np.where(sound, low, -MISSING).min()), int(np.where(sound, high, MISSING).max()))
        if sound.any()
        else (1, 0)
    )
    outer = [scope.values[name] for name in names if name in scope.values and name != index]
    # A parameter may be a vector, whose own axes do not line up with those of the indices.
    indices = np.broadcast_shapes(
        *(each.shape for each in outer if each.dtype.kind == "i"), (evaluator.batch,)
    )
    widest = max([math.prod(indices), *(each.size for each in outer)])
    if (last - first + 1) * widest > evaluator.numbers.most_entries:
        raise TooLarge
    terms = expanded(np.arange(first, last + 1), scope.depth + 1)
    return Scope({**scope.values, index: terms}, scope.depth + 1, scope.active), terms


def reduced(evaluator: "Evaluator", tree: Reduce, scope: Scope) -> Array:
    numbers, op, rank = evaluator.numbers, tree.op, len(tree.body.shape)
    low, high = evaluator.whole(tree.low, scope, "ceil"), evaluator.whole(tree.high, scope, "floor")
    names, outer = evaluator.formula.names_in(tree.body), evaluator.formula.names_in(tree.high)
    running = (
        low.size == 1 < high.size and tree.where is None and not (set(outer) & set(names) & set(scope.values))
    )
    uneven = (low.size > 1 or high.size > 1) and not running
    inner, terms = opened(
        evaluator,
        scope,
        tree.index,
        low,
        high,
        [*names, *free_names(tree.low, tree.high)] if uneven else names,
    )
    empty = (
        expanded(numbers.constant(Fraction(op == "prod")), rank)
        if op in ("sum", "prod")
        else evaluator.undefined(tree)
    )
    unsound = expanded((low < MISSING // 2) | (high < MISSING // 2), rank)
    if not len(terms):
        return np.where(unsound, evaluator.undefined(tree), empty)
    within = (terms >= low) & (terms <= high) if uneven else None
    if within is not None:
        inner = inner.narrowed(within)
    body = with_axes(evaluator.value(tree.body, inner), inner.depth + 1 + rank)
    body = np.broadcast_to(body, (len(terms), *body.shape[1:]))
    if op == "table":
        return np.moveaxis(body, 0, body.ndim - 1 - rank)
    if tree.weights is not None:
        return _moment(evaluator, tree, body, inner)
    if running and scope.depth:
        partial = np.moveaxis(numbers.running(op, body), 0, body.ndim - 1 - rank)
        result = np.where(expanded(high < low, rank), empty, take(numbers, partial, high - low, rank, 0))
    else:
        within = terms <= high if running else within
        result = _masked(evaluator, tree, body, inner, within, empty)
    return np.where(unsound, numbers.undefined, result) if unsound.any() else result


def _masked(
    evaluator: "Evaluator", tree: Reduce, body: Array, inner: Scope, within: Array | None, empty: Array
) -> Array:
    numbers, rank = evaluator.numbers, len(tree.body.shape)
    if within is None and tree.where is None:
        return numbers.fold(tree.op, body, 0)
    truth = evaluator.value(tree.where, inner) if tree.where else numbers.constant(Fraction(1))
    truth = truth if within is None else np.where(within, truth, numbers.constant(Fraction(0)))
    truth, body = np.broadcast_arrays(expanded(truth, rank), body)
    if tree.op in ("max", "min"):  # Any term that counts may stand in for one that does not.
        first = (truth == 1).argmax(axis=0)[None]
        empty = np.where((truth == 1).any(axis=0), np.take_along_axis(body, first, 0)[0], empty)
    return numbers.fold(tree.op, numbers.entrywise["select"](truth, body, empty), 0)


def _moment(evaluator: "Evaluator", tree: Reduce, body: Array, inner: Scope) -> Array:
    """An outcome that has no chance does not count, even if the body is undefined there."""
    assert tree.weights is not None
    outer = inner._replace(values={name: each for name, each in inner.values.items() if name != tree.index})
    weights = take(
        evaluator.numbers, evaluator.distribution(tree.weights, outer), inner.values[tree.index] - 1, 0, 0
    )
    weights, zero = expanded(weights, len(tree.shape)), evaluator.numbers.constant(Fraction(0))

    def mean(values: Array) -> Array:
        return evaluator.numbers.fold(
            "sum", with_axes(np.where(weights == 0, zero, weights * values), body.ndim), 0
        )

    first = mean(body)
    return first if tree.op == "E" else mean((body - first) * (body - first))
