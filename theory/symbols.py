"""The symbols that the bounds are written in. Their names are those that `gammaregret show` takes."""

import sympy

S, A, T, H, p = sympy.symbols("S A T H p", positive=True)
gamma, epsilon, sigma = sympy.symbols("gamma epsilon sigma", nonnegative=True)
rho, ridge, d, c, Lambda = sympy.symbols("rho ridge d c Lambda", positive=True)

P = 0.05  # The failure probability of the theorems' runs.
DEFAULTS = {H: 1 / (1 - gamma), p: sympy.Rational(str(P))}
