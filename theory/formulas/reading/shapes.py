"""Operations on trees, as their shapes allow them. Each raises `Mismatch` where they do not fit.

A vector is a column. A square matrix is an operator, and a table over states and actions is not.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction

from ..errors import FormulaError, Place
from ..tree import DOT, ZERO, Call, Number, Shape, Symbol, Tree, with_children
from ..typesetting import as_text

S, A, H = Symbol("S"), Symbol("A"), Symbol("H")
ANY = Call("any size")  # Of I, until it meets another matrix.


class Mismatch(Exception):
    pass


@contextmanager
def at(place: Place) -> Iterator[None]:
    try:
        yield
    except Mismatch as mismatch:
        raise FormulaError(str(mismatch), place) from None


def describe(tree: Tree) -> str:
    sizes = " × ".join(map(as_text, tree.shape))
    if len(tree.shape) == 1:
        return f"a {'row' if is_row(tree) else 'vector'} of length {sizes}"
    return f"{'a matrix' if is_matrix(tree) else 'a table'} of shape {sizes}" if sizes else "a number"


def is_matrix(tree: Tree) -> bool:
    return len(tree.shape) == 2 and tree.shape != (S, A) and H not in tree.shape[:1]


def is_row(tree: Tree) -> bool:
    if len(tree.shape) != 1 or not isinstance(tree, Call) or tree.op == "entry":
        return False
    if tree.op == "transpose":
        return not is_row(tree.args[0])
    return is_row(tree.args[0]) if tree.op == "@" else any(map(is_row, tree.args))


def sized(tree: Tree, size: Tree) -> Tree:
    if not any(ANY in node.shape for node in (tree, *getattr(tree, "args", ()))):
        return with_children(tree, lambda child: sized(child, size))
    shape = tuple(size if each == ANY else each for each in tree.shape)
    return replace(with_children(tree, lambda child: sized(child, size)), shape=shape)


def _fitted(one: Tree, other: Tree) -> tuple[Tree, Tree]:
    if ANY in one.shape and other.shape:
        return sized(one, other.shape[0]), other
    return one, sized(other, one.shape[-1]) if ANY in other.shape and one.shape else other


def entrywise(op: str, *args: Tree) -> Tree:
    """A number goes with every entry, and a vector over the states with every action."""
    widest = max(args, key=lambda arg: (len(arg.shape), ANY not in arg.shape))
    fitted = [_fitted(arg, widest)[0] for arg in args]
    for arg in fitted:
        by_state = arg.shape[-1:] == (S,) and widest.shape == (*arg.shape, A)
        if arg.shape and not by_state and (arg.shape != widest.shape or is_row(arg) != is_row(widest)):
            raise Mismatch(f"the shapes do not fit: {describe(widest)} and {describe(arg)}")
    return Call(op, tuple(fitted), widest.shape)


def add(op: str, left: Tree, right: Tree) -> Tree:
    for matrix, number in ((left, right), (right, left)):
        if is_matrix(matrix) and not number.shape and number != ZERO:
            raise Mismatch(f"expected a matrix beside {describe(matrix)}, not a number: is an I missing?")
    return entrywise(op, left, right)


def function(op: str, *args: Tree) -> Tree:
    if matrix := next(filter(is_matrix, args), None):
        raise Mismatch(f"expected a number or a vector, not {describe(matrix)}")
    return entrywise(op, *args)


def number(tree: Tree) -> Tree:
    if tree.shape:
        raise Mismatch(f"expected a number, not {describe(tree)}")
    return tree


def vector(tree: Tree) -> Tree:
    if len(tree.shape) != 1:
        raise Mismatch(f"expected a vector, not {describe(tree)}" + _declare(tree))
    return tree


def square(tree: Tree) -> Tree:
    if len(tree.shape) != 2 or tree.shape[0] != tree.shape[1]:
        hint = r": declare it, as in A \in \mathbb{R}^{d \times d}" * (not tree.shape)
        raise Mismatch(f"expected a square matrix, not {describe(tree)}{hint}")
    return tree


def _declare(tree: Tree) -> str:
    return r": declare it, as in x \in \mathbb{R}^d" * (not tree.shape)


def multiply(left: Tree, right: Tree) -> Tree:
    if not (left.shape and right.shape):
        return entrywise("*", left, right)
    left, right = _fitted(left, right)
    column = len(left.shape) == 1 and not is_row(left)
    if column and is_row(right):
        return Call("outer", (left, right), left.shape + right.shape)
    if column or is_row(right) or left.shape[-1] != right.shape[0] or len(right.shape) > 2:
        hint = r": write ^\top for a row, or \odot for the product of each entry" * (
            left.shape == right.shape
        )
        raise Mismatch(f"{describe(left)} cannot multiply {describe(right)}{hint}")
    return Call("@", (left, right), left.shape[:-1] + right.shape[1:])


def divide(left: Tree, right: Tree) -> Tree:
    if is_matrix(right):
        raise Mismatch("we do not divide by a matrix: write ^{-1} on the side that you mean")
    return entrywise("/", left, right)


def power(base: Tree, exponent: Tree) -> Tree:
    if not is_matrix(base):
        return function("^", base, exponent)
    match number(exponent):
        case Call("neg", (Number(1),)):
            return Call("inverse", (square(base),), base.shape)
        case Call("/", (Number(1), Number(2))) | Number(0.5):
            return Call("matrix root", (square(base),), base.shape)
        case Call("neg", (positive,)) | Call("/", (Call("neg", (Number(1),)), Number(2) as positive)):
            half = Number(Fraction(1, 2)) if isinstance(exponent, Call) and exponent.op == "/" else positive
            return Call("inverse", (power(base, half),), base.shape)
    return Call("matrix power", (square(base), exponent), base.shape)


def transpose(tree: Tree) -> Tree:
    if len(tree.shape) not in (1, 2):
        raise Mismatch(f"expected a vector or a matrix to transpose, not {describe(tree)}" + _declare(tree))
    return Call("transpose", (tree,), tree.shape[::-1])


def inner(left: Tree, right: Tree) -> Tree:
    left, right = _fitted(left, right)
    if not left.shape or left.shape != right.shape:
        raise Mismatch(f"expected two vectors of one length, not {describe(left)} and {describe(right)}")
    return Call("inner", (left, right))


def norm(tree: Tree, which: Tree | str) -> Tree:
    """Of a matrix or of transitions it is the operator's, and of anything else that of the entries."""
    if not tree.shape:
        raise Mismatch(f"a norm needs a vector or a matrix{_declare(tree)}, or write |x| for a number")
    kernel = tree.shape[-3:] == (S, A, S)
    match which:
        case "∞":
            return Call("row norm" if kernel or is_matrix(tree) else "norm ∞", (tree,))
        case "F":
            return Call("norm F", (tree,))
        case str():
            raise Mismatch("expected 1, 2, ∞, F or a matrix as the subscript of a norm")
        case _ if kernel:
            raise Mismatch(
                r"this norm is ambiguous: write \|P\|_\infty, which is \max_{s,a} \|P(\cdot|s,a)\|_1"
            )
        case Number(1):
            return Call("column norm" if is_matrix(tree) else "norm 1", (tree,))
        case Number(2):
            return Call("spectral norm" if is_matrix(tree) else "norm 2", (tree,))
        case _ if len(which.shape) == 2:
            weight, tree = _fitted(square(which), vector(tree))
            multiply(weight, transpose(tree) if is_row(tree) else tree)
            return Call("weighted norm", (tree, weight))
    if which.shape:
        raise Mismatch(r"a norm weighted by a vector is ambiguous: write it as a sum, or with \mathrm{diag}")
    return Call("norm p", (vector(tree), which))


def entry(base: Tree, indices: Sequence[Tree]) -> Tree:
    """An index is a number, `DOT` for the whole axis, or a distribution, which averages over it."""
    if len(indices) > len(base.shape):
        raise Mismatch(f"{describe(base)} does not take {len(indices)} indices")
    indices = [*indices, *[DOT] * (len(base.shape) - len(indices))]
    for index, size in zip(indices, base.shape, strict=True):
        if index == ZERO:
            raise Mismatch("entries, states and stages are numbered from 1")
        if index.shape not in ((), (size,)):
            raise Mismatch(f"expected an index, or a distribution of length {as_text(size)}")
    shape: Shape = tuple(size for index, size in zip(indices, base.shape, strict=True) if index == DOT)
    if isinstance(base, Call) and base.op == "entry":
        rest, (base, *given) = iter(indices), base.args
        indices = [next(rest) if each == DOT else each for each in given]
    return Call("entry", (base, *indices), shape)
