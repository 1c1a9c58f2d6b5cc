"""A bound, written once as a sympy expression. Its numbers, its typesetting and its horizon follow."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._base.checks import Floats
from ..._base.errors import InputError
from ..._base.specs import nearest
from ...mdps import TabularMDP, diameter
from .horizon import first_horizon

Expression = Any  # Of sympy, which has no types. A formula may also be given numbers or arrays.
Symbol = Any
Definitions = tuple[tuple[Symbol, Expression], ...]
ReadMDP = Callable[[str, float], TabularMDP]  # From a source and γ.

COUNTS = {"S", "A", "T", "n", "J"}


@dataclass(frozen=True, eq=False)
class Bound:
    """An upper bound, or a `lower` one, that says something once `horizon` makes it better than `trivial`.

    `where` defines symbols by others. A value that the caller gives for one takes its place. A bound that
    has no horizon needs neither of the two. It can still be called, shown and typeset.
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
        if self.horizon is not None and self.trivial is None:
            raise InputError("a Bound with a horizon needs `trivial`, the value that holds for free")
        if self.horizon is not None and not getattr(self.horizon, "is_Symbol", False):
            raise InputError(f"the horizon of a Bound must be a sympy Symbol, not {self.horizon!r}")

    def __call__(self, **values: ArrayLike) -> Floats:
        return self.evaluate(self.expression, **values)

    def values_on(self, mdp: TabularMDP, agent: object = None) -> dict[str, float]:
        """S and A from the MDP, and its gamma, or its horizon H, or for average reward its diameter D.

        d is the number of its features, if it has any. Any other symbol comes from the agent's attribute of
        that name.
        """
        own = {name: getattr(agent, name, None) for name in self.names if name != str(self.horizon)}
        numbers = {name: float(value) for name, value in own.items() if isinstance(value, Real)}
        if mdp.gamma is not None:
            numbers["gamma"] = mdp.gamma
        elif mdp.setting.horizon:
            numbers["H"] = mdp.setting.horizon
        elif "D" in self.names:
            numbers["D"] = steps_across(mdp)
        if mdp.features is not None and "d" in self.names:
            numbers["d"] = mdp.features.shape[-1]
        return numbers | {"S": mdp.n_states, "A": mdp.n_actions} | _measured(self, mdp)

    def at(self, horizons: ArrayLike, mdp: TabularMDP, agent: object = None) -> Floats:
        values = self.values_on(mdp, agent) | {self.horizon.name: horizons}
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
        return first_horizon(lambda horizon: self._gain(target, horizon, values) > 0)

    def _gain(self, target: Expression, horizon: int, values: Mapping[str, float]) -> float:
        """By how much the bound is better than `target`."""
        at = {**values, self.horizon.name: float(horizon)}
        gap = float(target if isinstance(target, float) else self.evaluate(target, **at)) - float(self(**at))
        return -gap if self.lower else gap

    def answers(self, given: Mapping[str, str], read_mdp: ReadMDP) -> list[str]:
        """What `show` says for the values that the user wrote. A subclass may take more than its symbols."""
        return self.vacuity({name: self.number(name, text) for name, text in given.items()})

    def vacuity(self, values: Mapping[str, float]) -> list[str]:
        if self.horizon is None:
            return [f"The bound is {float(self(**values)):,.6g}."]
        name = self.horizon.name
        others = {other: value for other, value in values.items() if other != name}
        answers = [f"Informative at no {name}."]
        if first := self.informative_from(**others):
            clear = first + first // 10**6  # At the crossing itself, the gain is all rounding.
            again = first_horizon(lambda more: self._gain(self.trivial, clear + more, others) <= 0, 2**52)
            answers = [
                f"Informative from {name} = {first:,}" + (f" to {clear + again - 1:,}." if again else ".")
            ]
        if name in values:
            value, trivial = float(self(**values)), float(self.evaluate(self.trivial, **values))
            says = "informative" if (value > trivial if self.lower else value < trivial) else "vacuous"
            answers.append(f"At {name} = {values[name]:,.0f} the bound is {value:,.3f}: {says}.")
        return answers

    def number(self, name: str, text: str, *others: str) -> float:
        """The value of a symbol, or of one of the `others`, checked by what its name means in the field."""
        if name not in (names := [*self.names, *others]):
            raise InputError(f"the bound has no {name!r}{nearest(name, names, or_list=True)}")
        symbol = self._symbols().get(name)
        count = name in COUNTS or name == str(self.horizon) or bool(symbol is not None and symbol.is_integer)
        try:
            value = float(text.replace(",", "") if count else text)
        except ValueError:
            value = math.nan
        if count:
            fits, wanted = value >= 1 and value.is_integer(), "a whole number of at least 1"
        elif name == "gamma":
            fits, wanted = 0 <= value < 1, "in [0, 1)"
        elif name in ("p", "delta"):
            fits, wanted = 0 < value <= 1, "in (0, 1]"
        elif symbol is None or symbol.is_nonnegative:
            positive = symbol is not None and symbol.is_positive
            fits = (value > 0 if positive else value >= 0) and value < math.inf
            wanted = "a positive number" if positive else "a number of at least 0"
        else:
            fits, wanted = math.isfinite(value), "a number"
        if not fits:
            raise InputError(f"{name} must be {wanted}, not {text!r}")
        return value

    @property
    def names(self) -> list[str]:
        return sorted(self._symbols())

    def _symbols(self) -> dict[str, Symbol]:
        import sympy

        parts = [self.expression, 0 if self.trivial is None else self.trivial, *self.where.values()]
        return {symbol.name: symbol for part in parts for symbol in sympy.sympify(part).free_symbols}


@lru_cache(maxsize=64)
def _measured(bound: Bound, mdp: TabularMDP) -> dict[str, float]:
    return {str(symbol): float(measure(mdp)) for symbol, measure in bound.from_mdp.items()}


@lru_cache(maxsize=64)
def steps_across(mdp: TabularMDP) -> float:
    """The diameter, but at least 1. Otherwise a bound such as D√T would be 0 on a bandit."""
    return max(diameter(mdp), 1.0)


def evaluate(expression: Expression, where: Definitions = (), /, **values: ArrayLike) -> Floats:
    """The value of a sympy expression, for numbers or arrays given by the names of its symbols."""
    function = as_function(expression, where, tuple(values))
    return np.asarray(function(*(np.asarray(value, dtype=np.float64) for value in values.values())))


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
