"""The symbols that the bounds are written in. Their names are those that `gammaregret show` takes."""

import sympy

S, A, T, H, p = sympy.symbols("S A T H p", positive=True)
gamma, epsilon, sigma, c = sympy.symbols("gamma epsilon sigma c", nonnegative=True)
rho, ridge, d, Lambda, n, eta = sympy.symbols("rho ridge d Lambda n eta", positive=True)
D = sympy.Symbol("D", positive=True)
J, L, Gamma, delta, noise, beta, w = sympy.symbols("J L Gamma delta noise beta w", positive=True)

P = 0.05  # The failure probability of the theorems' runs.
DEFAULTS = {H: 1 / (1 - gamma), p: sympy.Rational(str(P))}
USUAL = {delta: DEFAULTS[p]}
