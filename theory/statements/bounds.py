"""A bound, written once, in LaTeX or sympy. Its numbers, its typesetting and its horizon follow."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Floats
from ..._base.errors import InputError
from ...mdps import TabularMDP
from .answers import number, vacuity
from .horizon import first_horizon
from .measuring import values_on
from .numbers import is_wide

Expression = Any  # Of sympy, which has no types. A formula may also be given numbers or arrays.
Symbol = Any
Definitions = tuple[tuple[Symbol, Expression], ...]
ReadMDP = Callable[[str, float], TabularMDP]  # From a source and γ.


@dataclass(frozen=True, eq=False)
class Bound:
    """An upper bound, or a `lower` one, that says something once `horizon` makes it better than `trivial`.

    Each expression and symbol is a string of LaTeX, or sympy's. With no `trivial`, any value says something.
    `where` defines symbols by others. A value that the caller gives for one takes its place.
    `from_mdp` says how to measure a symbol, such as a gap, on the MDP on which the bound is drawn.
    `hypotheses` maps what a regret theorem assumes, in words, to a test of the MDP and the agent.
    """

    expression: Expression
    trivial: Expression = None
    horizon: Symbol = None
    where: Mapping[Symbol, Expression] = field(default_factory=dict)
    lower: bool = False
    from_mdp: Mapping[Symbol, Callable[[TabularMDP], float]] = field(default_factory=dict)
    hypotheses: Mapping[str, Callable[[TabularMDP, Any], object]] | None = None

    def __post_init__(self) -> None:
        parts = [
            self.expression,
            self.trivial,
            self.horizon,
            *self.where,
            *self.where.values(),
            *self.from_mdp,
        ]
        if any(isinstance(part, str) for part in parts):
            self._read_its_latex(
                {each.name: each for part in parts for each in getattr(part, "free_symbols", ())}
            )
        if self.horizon is not None and not getattr(self.horizon, "is_Symbol", False):
            raise InputError(f"the horizon of a Bound must be one symbol, not {self.horizon!r}")

    def _read_its_latex(self, known: Mapping[str, Symbol]) -> None:
        from ..formulas.to_sympy import to_sympy

        def read(part: Expression) -> Expression:
            return to_sympy(part, known) if isinstance(part, str) else part

        vars(self).update(
            {name: read(getattr(self, name)) for name in ("expression", "trivial", "horizon")},
            where={read(symbol): read(meaning) for symbol, meaning in self.where.items()},
            from_mdp={read(symbol): measure for symbol, measure in self.from_mdp.items()},
        )

    def __call__(self, **values: ArrayLike) -> Floats:
        return self.evaluate(self.expression, **values)

    def at(self, horizons: ArrayLike, mdp: TabularMDP, agent: object = None) -> Floats:
        values = values_on(self, mdp, agent) | {self.horizon.name: horizons}
        try:
            return self(**values) + np.zeros(np.shape(horizons))
        except InputError as error:
            raise InputError(
                f"{error}: give the agent an attribute of that name, or define it in `where` or `from_mdp`"
            ) from None

    def evaluate(self, expression: Expression, **values: ArrayLike) -> Floats:
        """Any expression in the bound's symbols, for numbers or arrays."""
        return evaluate(expression, tuple(self.where.items()), **values)

    def informative_from(self, **values: float) -> int | None:
        return self.reaches(self.trivial, **values)

    def reaches(self, target: Expression, **values: float) -> int | None:
        """The first horizon at which the bound is better than `target`, if there is one."""
        if self.horizon is None:
            return None
        return first_horizon(lambda horizon: self.gain(target, horizon, values) > 0)

    def gain(self, target: Expression, horizon: int, values: Mapping[str, float]) -> float:
        """By how much the bound is better than `target`."""
        at = {**values, self.horizon.name: float(horizon)}
        target = (-math.inf if self.lower else math.inf) if target is None else target
        gap = float(target if isinstance(target, float) else self.evaluate(target, **at)) - float(self(**at))
        return -gap if self.lower else gap

    def answers(self, given: Mapping[str, str], read_mdp: ReadMDP) -> list[str]:
        """What `show` says for the values that the user wrote. A subclass may take more than its symbols."""
        return vacuity(self, {name: number(self, name, text) for name, text in given.items()})

    @property
    def names(self) -> list[str]:
        return sorted(self.symbols)

    @property
    def symbols(self) -> dict[str, Symbol]:
        import sympy

        parts = [self.expression, 0 if self.trivial is None else self.trivial, *self.where.values()]
        return {symbol.name: symbol for part in parts for symbol in sympy.sympify(part).free_symbols}


def evaluate(expression: Expression, where: Definitions = (), /, **values: Any) -> Floats:
    """The value of a sympy expression, for numbers or arrays given by the names of its symbols."""
    function = as_function(expression, where, tuple(values))
    result: Any = function(
        *(each * 1.0 if is_wide(each) else np.asarray(each, np.float64) for each in values.values())
    )
    return result if is_wide(result) else np.asarray(result)


@cache
def as_function(
    expression: Expression, where: Definitions, names: tuple[str, ...]
) -> Callable[..., ArrayLike]:
    import sympy

    definitions = {symbol: sympy.sympify(meaning) for symbol, meaning in where if symbol.name not in names}
    expression = sympy.sympify(expression)
    while expression.free_symbols & set(definitions):
        expression = expression.xreplace(definitions)
    symbols = {symbol.name: symbol for symbol in expression.free_symbols}
    if missing := sorted(set(symbols) - set(names)):
        raise InputError(f"the bound needs a value for {', '.join(missing)}")
    parameters = [symbols.get(name, sympy.Symbol(name)) for name in names]
    function: Callable[..., ArrayLike] = sympy.lambdify(
        parameters, expression, "numpy", cse=True, docstring_limit=0
    )
    return function
