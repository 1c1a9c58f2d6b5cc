"""A bound, written once as a sympy expression. Its numbers, its typesetting and its horizon follow."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import sympy

from ...mdps._inputs import Floats
from .horizon import first_horizon


@dataclass(frozen=True, eq=False)
class Bound:
    """An upper bound, or a `lower` one, that says something once `horizon` makes it better than `trivial`.

    `where` defines symbols by others. A value that the caller gives for one takes its place.
    """

    expression: Any
    trivial: Any
    horizon: Any
    where: Mapping[Any, Any] = field(default_factory=dict)
    lower: bool = False

    def __call__(self, **values: Any) -> Floats:
        return self.evaluate(self.expression, **values)

    def evaluate(self, expression: Any, **values: Any) -> Floats:
        """Any expression in the bound's symbols, for numbers or arrays."""
        return evaluate(expression, tuple(self.where.items()), **values)

    def informative_from(self, **values: float) -> int | None:
        return self.reaches(self.trivial, **values)

    def reaches(self, target: Any, **values: float) -> int | None:
        """The first horizon at which the bound is better than `target`, if there is one."""

        def better(horizon: int) -> bool:
            at = values | {self.horizon.name: float(horizon)}
            goal = target if isinstance(target, float) else self.evaluate(target, **at)
            return bool(self(**at) > goal if self.lower else self(**at) < goal)

        return first_horizon(better)

    @property
    def names(self) -> list[str]:
        parts = [self.expression, *self.where.values()]
        return sorted({symbol.name for part in parts for symbol in sympy.sympify(part).free_symbols})


def evaluate(expression: Any, where: tuple[tuple[Any, Any], ...] = (), /, **values: Any) -> Floats:
    """The value of a sympy expression, for numbers or arrays given by the names of its symbols."""
    function = _function(expression, where, tuple(values))
    return np.asarray(function(*(np.asarray(value, dtype=np.float64) for value in values.values())))


@cache
def _function(expression: Any, where: tuple[tuple[Any, Any], ...], names: tuple[str, ...]) -> Any:
    definitions = {symbol: sympy.sympify(meaning) for symbol, meaning in where if symbol.name not in names}
    expression = sympy.sympify(expression)
    while expression.free_symbols & set(definitions):
        expression = expression.xreplace(definitions)
    symbols = {symbol.name: symbol for symbol in expression.free_symbols}
    if missing := sorted(set(symbols) - set(names)):
        raise ValueError(f"the bound needs a value for {', '.join(missing)}")
    parameters = [symbols.get(name, sympy.Symbol(name)) for name in names]
    return sympy.lambdify(parameters, expression, "numpy", cse=True, docstring_limit=0)
