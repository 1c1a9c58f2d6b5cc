"""A condition on floats is not false if it is true once floats that are nearly equal count as equal.

`holds` gets a truth value, and never sees the numbers behind it. Where wide numbers cannot decide, disturbing
alone would confirm `(a == b).all()` to be false, since some entry differs however it is rounded. So the
user's functions are compiled again from their source, with the usual tolerance in each comparison.
"""

import ast
import contextlib
import linecache
import operator
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from ...statements.decision import TOLERANCE
from ..interfaces import Doubt
from .reruns import Reruns

COMPARE = "_gammaregret_compare"
ORDERS = {"Lt": "lt", "LtE": "le", "Eq": "eq", "NotEq": "ne", "GtE": "ge", "Gt": "gt"}


def confirm(reruns: Reruns) -> Doubt | None:
    if not reruns.entry.truth:
        return None
    reading = reruns.under(reruns.runner.code.with_code(_tolerant, **{COMPARE: _compare}))
    elsewhere = reading.outcome is not None and reading.outcome.broken
    return None if reading.silent or elsewhere or reruns.misses(reading) else Doubt.ROUNDING


def _compare(names: tuple[str, ...], *operands: Any) -> Any:
    """As Python compares, but that it has evaluated every operand of a < b < c."""
    for name, one, other in zip(names[:-1], operands, operands[1:], strict=False):
        if not (found := _order(name, one, other)):
            return found
    return _order(names[-1], *operands[-2:])


def _order(name: str, one: Any, other: Any) -> Any:
    found = getattr(operator, name)(one, other)
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if "f" in (kinds := {np.asarray(side).dtype.kind for side in (one, other)}) and kinds <= set("fiub"):
            near = np.isclose(one, other, TOLERANCE, TOLERANCE)
            near = near if np.shape(near) == np.shape(found) else near.all()  # Lists compare as a whole.
            return found | near if name in ("le", "eq", "ge") else found & ~near
    return found


class _Tolerant(ast.NodeTransformer):
    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        names = [ORDERS.get(type(each).__name__) for each in node.ops]
        if None in names:  # It has an `in` or an `is`.
            return node
        orders = ast.Tuple([ast.Constant(name) for name in names], ast.Load())
        call = ast.Call(ast.Name(COMPARE, ast.Load()), [orders, node.left, *node.comparators], [])
        return ast.copy_location(call, node)


def _tolerant(function: FunctionType) -> CodeType:
    """Its own code, if its source is not at hand or does not single it out."""
    code = function.__code__
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    found = [each for each in _compiled(source, code.co_filename) if _mark(each) == _mark(code)]
    return found[0] if len(found) == 1 else code


def _mark(code: CodeType) -> tuple[object, ...]:
    names = (
        frozenset(code.co_names) - {COMPARE} if code.co_name == "<lambda>" else None
    )  # A line may have two.
    return (
        code.co_qualname,
        code.co_firstlineno,
        code.co_freevars,
        code.co_varnames[: code.co_argcount],
        names,
    )


@lru_cache(maxsize=16)
def _compiled(source: str, file: str) -> list[CodeType]:
    try:
        tree = ast.fix_missing_locations(_Tolerant().visit(ast.parse(source)))
        return list(_inside(compile(tree, file, "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):
        return []


def _inside(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _inside(inner)
