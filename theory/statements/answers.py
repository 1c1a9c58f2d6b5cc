"""What `show` says of a bound, for the values that the user wrote."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..._base.errors import InputError
from ..._base.specs import nearest
from .horizon import first_horizon

if TYPE_CHECKING:
    from .bounds import Bound

COUNTS = {"S", "A", "T", "n", "J"}


def vacuity(bound: "Bound", values: Mapping[str, float]) -> list[str]:
    if bound.horizon is None:
        return [f"The bound is {float(bound(**values)):,.6g}."]
    name = bound.horizon.name
    others = {other: value for other, value in values.items() if other != name}
    answers = [f"Informative at no {name}."]
    if first := bound.informative_from(**others):
        clear = first + first // 10**6  # At the crossing itself, the gain is all rounding.
        again = first_horizon(lambda more: bound.gain(bound.trivial, clear + more, others) <= 0, 2**52)
        answers = [f"Informative from {name} = {first:,}" + (f" to {clear + again - 1:,}." if again else ".")]
    if name in values:
        value = float(bound(**values))
        says = "informative" if bound.gain(bound.trivial, int(values[name]), others) > 0 else "vacuous"
        answers.append(f"At {name} = {values[name]:,.0f} the bound is {value:,.3f}: {says}.")
    return answers


def number(bound: "Bound", name: str, text: str, *others: str) -> float:
    """The value of a symbol, or of one of the `others`, checked by what its name means in the field."""
    if name not in (names := [*bound.names, *others]):
        raise InputError(f"the bound has no {name!r}{nearest(name, names, or_list=True)}")
    symbol = bound.symbols.get(name)
    count = name in COUNTS or name == str(bound.horizon) or bool(symbol is not None and symbol.is_integer)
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
