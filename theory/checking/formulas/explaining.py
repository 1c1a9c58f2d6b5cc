"""A point, told so that it can be checked by hand: the value of each side, and of its main parts."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from flint import arb, ctx, fmpq

from ...formulas.evaluating import reals
from ...formulas.evaluating.arithmetic import Array, TooLarge
from ...formulas.evaluating.certificates import PRECISIONS, Truth
from ...formulas.evaluating.evaluator import Evaluator
from ...formulas.evaluating.exact import EXACT, Undecided
from ...formulas.formula import HIDDEN, LOEWNER
from ...formulas.tree import Call, Number, Reduce, Symbol, Tree, children, free_names
from ...formulas.typesetting import as_text
from ..witnesses.spelling import spelt
from .building import Space
from .points import Judgement

MOST_PARTS = 8
MOST_ENTRIES = 24
LONGEST_FRACTION = 24  # Characters.
LARGEST = 20_000  # If one evaluation computes more numbers, only the sides are told.
BROKEN = {"≤": ">", "<": "≥", "≥": "<", ">": "≤", "=": "≠", "≠": "="}


def told(x: reals.Real, digits: int = 6) -> str:
    if x is reals.UNDEFINED:
        return "undefined"
    if (
        isinstance(x, fmpq)
        and x.height_bits() < 4000
        and len(text := spelt(reals.fraction(x))) <= LONGEST_FRACTION
    ):
        return text
    if not arb(x).is_finite():
        return "unknown"
    mantissa, _, power = arb(x).mid().str(digits, radius=False).partition("e")
    return "≈0" if arb(x).contains(0) else f"{mantissa}…" + (f"·10^{int(power)}" if power else "")


def _told_array(values: Array) -> str:
    return f"[{', '.join(map(_told_array, values))}]" if isinstance(values, np.ndarray) else told(values)


def summary(judgement: Judgement) -> str:
    link, shown = judgement.link, judgement.shown
    if link is None or shown is None:
        return "nothing was compared"
    if shown.truth is Truth.UNDEFINED:
        return "a side is undefined"
    left, right = (shown.large, shown.small) if link.op in (">", "≥") else (shown.small, shown.large)
    place = f"entry {', '.join(map(str, shown.entry))}: " * bool(shown.entry)
    if link.op in LOEWNER:
        larger, smaller = (link.right, link.left) if link.op in ("⪯", "≺") else (link.left, link.right)
        gap = larger if smaller == Number(Fraction(0)) else Call("-", (larger, smaller))
        return f"the least eigenvalue of {as_text(gap)} is {told(shown.large)}"
    with ctx.workprec(PRECISIONS[-1]):
        if link.op in HIDDEN:
            return f"{place}{told(left)} against {told(right)}, times some constant"
        sign = BROKEN[link.op] if shown.truth is Truth.FALSE else link.op
        close = reals.sign(left - right) and abs(left - right) < 1e-4 * abs(arb(right))
        return f"{place}{told(left)} {sign} {told(right)}" + (
            f", by {told(abs(left - right), 3)}" if close else ""
        )


def parts(space: Space, judgement: Judgement) -> list[str]:
    """What was solved or defined, and the larger pieces of the link that is shown. The sides come last."""
    formula, link = space.formula, judgement.link
    if link is None:
        return []
    roots = [
        Symbol(name)
        for name, each in judgement.point.items()
        if each.size == 1 and isinstance(each.flat[0], arb)
    ]
    sides = [side for side in (link.left, link.right) if free_names(side) and not _is_given(space, side)]
    pieces = [
        piece for side in (link.left, link.right) for piece in _pieces(space, side) if piece not in sides
    ]
    defined = [
        Symbol(name, (), formula.definitions[name].body.shape)
        for name in formula.reached(link.names)
        if name in formula.definitions and "#" not in name
    ]
    if space.extents.entries > LARGEST:
        return []
    evaluator, lines = space.evaluator(judgement.point, EXACT), []
    trees = [
        *roots,
        *list(
            dict.fromkeys(
                [
                    *(
                        each
                        for each in defined
                        if not (_is_given(space, each) and _is_shown(each, evaluator))
                    ),
                    *pieces,
                ]
            )
        )[:MOST_PARTS],
        *sides,
    ]
    with ctx.workprec(PRECISIONS[1]):
        for tree in dict.fromkeys(trees):
            try:
                value = evaluator.value(tree)[0]
            except (Undecided, TooLarge):
                continue
            if np.size(value) <= MOST_ENTRIES:
                lines.append(f"{as_text(tree)} = {_told_array(value)}")
    return lines


def _is_shown(symbol: Symbol, evaluator: Evaluator) -> bool:
    """What an equation defines is among the arguments, if it is a fraction."""
    return all(isinstance(each, fmpq) for each in evaluator.value(symbol).flat)


def _is_given(space: Space, tree: Tree) -> bool:
    """Whether it can be read off the arguments."""
    base = tree.args[0] if isinstance(tree, Call) and tree.op == "entry" else tree
    return isinstance(base, Symbol) and base.name in (*space.formula.variables, *space.formula.equated)


def _pieces(space: Space, tree: Tree, depth: int = 0) -> Iterator[Tree]:
    """From the innermost: the values of an MDP, sums, norms and functions, and the terms of a side."""
    if not free_names(tree) or _is_given(space, tree) or (isinstance(tree, Call) and tree.op.endswith("mdp")):
        return
    if isinstance(tree, Reduce):
        yield from (
            each
            for each in _pieces(space, tree.body, 3)
            if set(free_names(each)) <= set(free_names(tree)) - {tree.index}
        )
    else:
        additive = isinstance(tree, Call) and tree.op in ("+", "-")
        for child in children(tree):
            yield from _pieces(
                space,
                child,
                depth if additive and not depth and getattr(child, "op", "") in ("+", "-") else depth + 1,
            )
    arithmetic = isinstance(tree, Call) and tree.op in (
        "+",
        "-",
        "*",
        "/",
        "neg",
        "^",
        "@",
        "outer",
        "transpose",
        "abs",
    )
    logical = isinstance(tree, Call) and tree.op in (*BROKEN, "and", "identity", "ones")
    if not logical and (not arithmetic or (depth == 1 and not tree.shape)):
        yield tree
