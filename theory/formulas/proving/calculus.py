"""Derivatives of terms, and where they exist."""

from .functions import inverse, log
from .logic import Proposition, both, either, sign
from .terms import ONE, ZERO, Atom, Term, Unsupported, add, product_of


def derivative(term: Term, x: Atom) -> Term:
    """It is right wherever `smooth` holds. Raises `Unsupported` if x stands in a floor, a sum or the like."""
    parts = []
    for atom in term.atoms:
        if atom.has(x):
            outer = add(
                rest * product_of([(atom, k - 1)]) * k for k, rest in term.powers_of(atom).items() if k
            )
            parts.append(outer * _of_an_atom(atom, x))
    return add(parts)


def _of_an_atom(atom: Atom, x: Atom) -> Term:
    if atom == x:
        return ONE
    y, u = atom.term, atom.args[0]
    match atom.op:
        case "inv":
            outer = -y * y
        case "exp":
            outer = y
        case "log":
            outer = inverse(u)
        case "root":
            outer = y * inverse(u * atom.args[1])
        case "sin" | "cos":
            outer = Atom("cos", (u,)).term if atom.op == "sin" else -Atom("sin", (u,)).term
        case "pow":
            return y * (derivative(atom.args[1], x) * log(u) + atom.args[1] * inverse(u) * derivative(u, x))
        case _:
            raise Unsupported
    return outer * derivative(u, x) if x in u.inside else ZERO


def smooth(term: Term, x: Atom, only_continuous: bool = False) -> Proposition:
    """Where this holds, the term has its derivative in x, or is at least continuous in x."""
    claims = []
    for atom in sorted(term.inside):
        if x not in atom.inside:
            continue
        u = atom.args[0]
        if atom.op == "pow":
            at_zero = only_continuous and x not in atom.args[1].inside
            from_zero = both(sign("≥", u), sign(">", atom.args[1]))
            claims.append(either(sign(">", u), from_zero) if at_zero else sign(">", u))
        elif atom.op in ("inv", "log") or (atom.op == "root" and not only_continuous):
            claims.append(sign("≠", u))
    return both(*claims)
