"""Puts the checked operations into the methods of a `@compiled` class. It uses private parts of numba."""

import operator
import random
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType
from typing import Any

import numpy as np
from numba.core import errors, ir, rewrites

from .arithmetic import CHECKED, IN_FLOATS, TAKES_FLOATS, storable

# For the code of each method, whether it draws from `random` or `np.random`. No other code is rewritten.
DRAWS_GLOBALLY: dict[CodeType, bool] = {}


@rewrites.register_rewrite("before-inference")
class _Arithmetic(rewrites.Rewrite):  # type: ignore[misc]
    _block: Any = None

    def match(self, function: Any, block: Any, *_: object) -> bool:
        """It is asked about every function in the process, and again about a block that it has rewritten."""
        done, self._function, self._block = block is self._block, function, block
        with suppress(AttributeError):
            return not done and function.func_id.func.__code__ in DRAWS_GLOBALLY
        return False

    def apply(self) -> Any:
        """From the last statement back, so that it is known what becomes of each result."""
        self._floats: set[str] = set()
        lines = [[*self._rewrite(line), line] for line in reversed(self._block.body)]
        self._block.body = [line for group in reversed(lines) for line in group]
        return self._block

    def _rewrite(self, line: Any) -> Iterator[Any]:
        """Change the statement, and give those that must come before it."""

        def assigned(value: Any) -> Any:
            return ir.Assign(value, self._block.scope.make_temp(line.loc), line.loc)

        stores = isinstance(line, ir.SetItem | ir.StaticSetItem)
        checked, arguments = (storable, [line.target, line.value]) if stores else self._checked(line)
        if checked:
            yield (callee := assigned(ir.Global("checked", checked, line.loc)))
            yield (packed := assigned(ir.Expr.build_tuple(arguments, line.loc)))
            yield (result := assigned(ir.Expr.call(callee.target, [packed.target], (), line.loc)))
            line.value = result.target

    def _checked(self, line: Any) -> tuple[Any, list[Any]]:
        value: Any = line.value if isinstance(line, ir.Assign) else None
        match getattr(value, "op", None):
            case "binop" | "inplace_binop":
                plain, arguments = value.fn, [value.lhs, value.rhs]
            case "unary":
                plain, arguments = value.fn, [value.value]
            case "call" if callable(plain := self._constant(value.func)):
                arguments = [*value.args, *(each for _, each in value.kws)]
                if isinstance(getattr(plain, "__self__", None), random.Random | np.random.RandomState):
                    DRAWS_GLOBALLY[self._function.func_id.func.__code__] = True
                if value.vararg and plain in CHECKED:
                    raise errors.UnsupportedError("write out the arguments in place of *", line.loc)
            case _:
                return None, []
        floats = plain in IN_FLOATS and (
            line.target.name in self._floats or self._is_reciprocal(plain, arguments)
        )
        if plain in TAKES_FLOATS or (floats and plain is operator.mul):
            self._floats.update(each.name for each in arguments if each.is_temp)
        return (IN_FLOATS if floats else CHECKED).get(plain), arguments

    def _is_reciprocal(self, plain: Any, arguments: list[Any]) -> bool:
        """Whether it is a power whose exponent is written with a minus, as in t**-1 and 2**-k."""
        with suppress(KeyError, IndexError):
            exponent = self._function.get_definition(arguments[1])
            negated = getattr(exponent, "fn", None) is operator.neg
            return plain is not operator.mul and (
                negated or (isinstance(exponent, ir.Const) and exponent.value < 0)
            )
        return False

    def _constant(self, variable: Any) -> Any:
        with suppress(errors.ConstantInferenceError):
            return self._function.infer_constant(variable)
