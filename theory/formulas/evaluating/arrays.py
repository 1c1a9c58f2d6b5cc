"""What the operations on vectors, matrices and distributions mean, in any arithmetic.

The last axes of an array are those of its tree's shape. The ones before them are the evaluator's.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from .arithmetic import Arithmetic, Array


def expanded(array: Array, count: int, before: int = 0) -> Array:
    """With `count` axes of length 1 before its last `before` axes."""
    cut = array.ndim - before
    return array.reshape(array.shape[:cut] + (1,) * count + array.shape[cut:]) if count else array


def with_axes(array: Array, ndim: int) -> Array:
    return array.reshape((1,) * (ndim - array.ndim) + array.shape)


def take(numbers: Arithmetic, array: Array, positions: Array, after: int, before: int) -> Array:
    """Along the axis that has `after` more behind it, and `before` of the tree's own in front of it."""
    axis = -1 - after
    inside = (positions >= 0) & (positions < array.shape[axis])
    if positions.size == 1 and inside.all():
        return array.take(positions.item(), axis)
    if not array.shape[axis]:
        array = np.full((*array.shape[:axis], 1, *array.shape[array.ndim + axis + 1 :]), numbers.undefined)
    chosen = expanded(np.where(inside, positions, 0), before + 1 + after)
    ndim = max(array.ndim, chosen.ndim)
    taken = np.take_along_axis(with_axes(array, ndim), with_axes(chosen, ndim), axis).squeeze(axis)
    return taken if inside.all() else np.where(expanded(inside, before + after), taken, numbers.undefined)


def identity(numbers: Arithmetic, size: int) -> Array:
    return numbers.from_integers(np.eye(size, dtype=np.int64))[None]


def contracted(numbers: Arithmetic, left: Array, right: Array, ranks: Sequence[int]) -> Array:
    """The last axis of the left with the first of the right."""
    products = expanded(left, ranks[1] - 1) * expanded(right, ranks[0] - 1, ranks[1])
    return numbers.fold("sum", products, -ranks[1])


def flat(array: Array, rank: int) -> Array:
    return array.reshape(*array.shape[: array.ndim - rank], -1)


def times_log(numbers: Arithmetic, factor: Array, logarithm: Array, vanishing: Array) -> Array:
    """0·log 0 is 0. `vanishing` is 0 where the logarithm's argument is 0 or has the denominator 0."""
    select, equal, zero = numbers.entrywise["select"], numbers.entrywise["="], numbers.constant(Fraction(0))
    product = factor * logarithm
    return np.where((factor == 0) & (vanishing == 0), select(equal(factor, zero), zero, product), product)


def divergence(numbers: Arithmetic, p: Array, q: Array) -> Array:
    terms = times_log(numbers, p, numbers.entrywise["log"](numbers.entrywise["/"](p, q)), p)
    return numbers.fold("sum", terms, -1)


def entropy(numbers: Arithmetic, p: Array) -> Array:
    return -numbers.fold("sum", times_log(numbers, p, numbers.entrywise["log"](p), p), -1)


def softmax(numbers: Arithmetic, logits: Array) -> Array:
    weights = numbers.entrywise["exp"](logits - numbers.fold("max", logits, -1)[..., None])
    return numbers.entrywise["/"](weights, numbers.fold("sum", weights, -1)[..., None])


def norm(numbers: Arithmetic, op: str, x: Array, rank: int) -> Array:
    fold, size = numbers.fold, numbers.entrywise["abs"]
    match op:
        case "norm 1":
            return fold("sum", flat(size(x), rank), -1)
        case "norm ∞":
            return fold("max", flat(size(x), rank), -1)
        case "row norm":
            return fold("max", flat(fold("sum", size(x), -1), rank - 1), -1)
        case "column norm":
            return fold("max", fold("sum", size(x), -2), -1)
        case "spectral norm":
            gram = contracted(numbers, x.swapaxes(-2, -1), x, (2, 2))
            return numbers.entrywise["sqrt"](size(numbers.of_matrices["eigmax"](gram)))
    return numbers.entrywise["sqrt"](square_of_norm(numbers, x, rank))


def square_of_norm(numbers: Arithmetic, x: Array, rank: int, weight: Array | None = None) -> Array:
    """Apart from the norm, so that ‖x‖² stays a fraction."""
    if weight is None:
        return numbers.fold("sum", flat(x * x, rank), -1)
    form = contracted(numbers, x, contracted(numbers, weight, x, (2, 1)), (1, 1))
    return np.where(form < 0, numbers.undefined, form)


def matrix_power(numbers: Arithmetic, matrix: Array, times: int) -> Array:
    result = identity(numbers, matrix.shape[-1])
    square = numbers.of_matrices["inverse"](matrix) if times < 0 else matrix
    for bit in bin(abs(times))[:1:-1]:
        result = numbers.shortened(contracted(numbers, result, square, (2, 2))) if bit == "1" else result
        square = numbers.shortened(contracted(numbers, square, square, (2, 2)))
    return result


def as_distribution(numbers: Arithmetic, rows: Array) -> Array:
    """Undefined where a row is surely none."""
    near, one = numbers.entrywise["near"], numbers.constant(Fraction(1))
    sound = near(numbers.fold("sum", rows, -1), one) * near(
        numbers.fold("sum", numbers.entrywise["abs"](rows), -1), one
    )
    return np.where((sound == 1)[..., None], rows, numbers.undefined)


def operate(numbers: Arithmetic, op: str, args: Sequence[Array], ranks: Sequence[int]) -> Array:
    x, rank, fold, each = args[0], ranks[0], numbers.fold, numbers.entrywise
    one = numbers.constant(Fraction(1))
    match op:
        case "@":
            return contracted(numbers, x, args[1], ranks)
        case "outer":
            return x[..., None] * args[1][..., None, :]
        case "inner":
            return fold("sum", flat(x * args[1], rank), -1)
        case "transpose":
            return x.swapaxes(-2, -1) if rank == 2 else x
        case "tr":
            return fold("sum", x.diagonal(axis1=-2, axis2=-1), -1)
        case "diag":
            return x[..., None] * identity(numbers, x.shape[-1])
        case "largest" | "least":
            return fold("max" if op == "largest" else "min", flat(x, rank), -1)
        case "span":
            return fold("max", flat(x, rank), -1) - fold("min", flat(x, rank), -1)
        case "norm p":
            return each["^"](
                fold("sum", each["^"](each["abs"](x), args[1][..., None]), -1), each["/"](one, args[1])
            )
        case "weighted norm":
            return each["sqrt"](square_of_norm(numbers, x, 1, args[1]))
        case "KL":
            return divergence(numbers, x, args[1])
        case "binary KL":
            p, q = (np.stack([each, one - each], axis=-1) for each in args)
            return divergence(numbers, as_distribution(numbers, p), as_distribution(numbers, q))
        case "TV":
            return fold("sum", each["abs"](x - args[1]), -1) * numbers.constant(Fraction(1, 2))
        case "entropy":
            return entropy(numbers, x)
        case "softmax":
            return softmax(numbers, x)
        case "row sums":
            return fold("sum", x, -1)
    return numbers.of_matrices[op](x) if op in numbers.of_matrices else norm(numbers, op, x, rank)
