"""The symbols that the bounds are written in. Their names are those that `gammaregret show` takes."""

import math

import sympy

S, A, T, H, p = sympy.symbols("S A T H p", positive=True)
gamma, epsilon, sigma = sympy.symbols("gamma epsilon sigma", nonnegative=True)
rho, ridge, d, c, Lambda, n, eta = sympy.symbols("rho ridge d c Lambda n eta", positive=True)
D = sympy.Symbol("D", positive=True)
J, L, Gamma, delta, noise, beta, w = sympy.symbols("J L Gamma delta noise beta w", positive=True)

P = 0.05  # The failure probability of the theorems' runs.
DEFAULTS = {H: 1 / (1 - gamma), p: sympy.Rational(str(P))}

COUNTS = {"S", "A", "T", "n", "J", "L"}


def checked(name: str, value: float, text: str) -> float:
    """A value for the symbol of that name, which the user wrote as `text`."""
    if name in COUNTS:
        fits, wanted = value >= 1 and value.is_integer(), "a whole number of at least 1"
    elif name == "gamma":
        fits, wanted = 0 <= value < 1, "in [0, 1)"
    elif name in ("p", "delta"):
        fits, wanted = 0 < value <= 1, "in (0, 1]"
    elif name in ("epsilon", "sigma", "c"):
        fits, wanted = 0 <= value < math.inf, "a number of at least 0"
    else:
        fits, wanted = 0 < value < math.inf, "a positive number"
    if not fits:
        raise ValueError(f"{name} must be {wanted}, not {text!r}")
    return value
