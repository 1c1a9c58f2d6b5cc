"""scipy approximates many of its functions, by more than rounding and alike in every rounding mode."""

from typing import Any

import numpy as np

from ...instances.values import mapped
from .integers import Function, Integers, Options
from .nudges import is_floating, scatter

BLUR = 1e-10


class Blurred(Integers):
    """One call of a claim, in which each result of scipy moves by about that share of itself."""

    def __init__(self, pattern: int):
        super().__init__()
        self._pattern = pattern

    def compute(self, function: Function, args: tuple[Any, ...], options: Options) -> Any:
        result, home = super().compute(function, args, options), getattr(function, "__module__", None)
        if not (
            str(home).startswith("scipy")
            or (isinstance(function, np.ufunc) and not hasattr(np, function.__name__))
        ):
            return result
        return mapped(lambda x: x * (1 + BLUR * scatter(x, self._pattern)) if is_floating(x) else x, result)
