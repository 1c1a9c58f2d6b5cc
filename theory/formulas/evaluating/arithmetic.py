"""What the evaluator needs of a kind of number. Its arrays add, subtract and multiply by numpy's operators.

A value may be undefined, as 1/0 is, and then so is all that is made of it. A truth is the number 0 or 1.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, Protocol

Array = Any  # Of numpy, with floats or with FLINT's numbers, which have no types.

MISSING = -(2**50)  # An index that is undefined, or no whole number.


class TooLarge(Exception):
    """The evaluation would take more than the limit of entries or steps."""


class Arithmetic(Protocol):
    most_entries: int  # Of one array.
    undefined: Any
    # By the tree's name for it, what acts on each entry. `select(truth, a, b)` is a where the truth is 1.
    # `up to(x)` is somewhere between 0 and x. `near(a, b)` is 0 only if the two surely differ.
    # `middle(x)` is one number close to x, for a guess that is then checked.
    entrywise: Mapping[str, Callable[..., Array]]
    # What acts on the last two axes: inverse, det, eigmin, eigmax and matrix root.
    of_matrices: Mapping[str, Callable[[Array], Array]]

    def constant(self, value: Fraction | str) -> Array:
        """An array of one entry. The names are e and pi."""

    def from_integers(self, values: Array) -> Array: ...

    def to_integers(self, values: Array) -> Array: ...

    def fold(self, op: str, values: Array, axis: int) -> Array:
        """sum, prod, max or min, along an axis that is not empty."""

    def running(self, op: str, values: Array) -> Array:
        """The same for each first part of axis 0."""

    def solve(self, matrices: Array, vectors: Array) -> Array: ...

    def shortened(self, values: Array) -> Array:
        """The same values, in a form whose size stays bounded however long a recursion is."""
