"""Terms as plain text, for the lines of a proof."""

from fractions import Fraction

from ..typesetting import plain_name
from .functions import body_at
from .logic import Proposition, Sign
from .terms import BINDERS, INDICATORS, Atom, Monomial, Term, variable

LONGEST = 90  # Characters.
_FORMS = {"abs": "|{}|", "floor": "⌊{}⌋", "log": "ln({})", "inv": "1/({})", "pi": "π"}
_BINDERS = {"sum": "Σ", "prod": "Π", "sup": "max"}


def show(subject: Term | Atom | Proposition, otherwise: str = "…") -> str:
    """`otherwise` stands for what is too long to read."""
    if isinstance(subject, Atom | Term):
        text = _atom(subject) if isinstance(subject, Atom) else _term(subject)
    else:
        text = _proposition(subject)
    return text if len(text) <= LONGEST else otherwise


def _proposition(claim: Proposition) -> str:
    if not isinstance(claim, Sign):
        return f" {claim.op} ".join(map(_proposition, claim.parts))
    large = Term({monomial: factor for monomial, factor in claim.term if factor > 0})
    small = large - claim.term
    if small.atoms:
        return f"{_term(small)} { {'≥': '≤', '>': '<'}.get(claim.op, claim.op) } {_term(large)}"
    return f"{_term(large)} {claim.op} {_term(small)}"


def _term(term: Term) -> str:
    parts = sorted(term, key=lambda part: (part[1] < 0, not part[0]))
    text = "".join(f" {'−' if factor < 0 else '+'} {_product(each, abs(factor))}" for each, factor in parts)
    return text[3:] if text.startswith(" +") else "−" + text[3:] if text else "0"


def _product(monomial: Monomial, factor: Fraction) -> str:
    top = [str(factor.numerator)] * (factor.numerator != 1)
    bottom = [str(factor.denominator)] * (factor.denominator != 1)
    for atom, k in monomial:
        text = _factor(atom.args[0]) if atom.op == "inv" else _atom(atom)
        text = f"({text})" if atom.op in BINDERS and (k > 1 or len(monomial) > 1) else text
        (bottom if atom.op == "inv" else top).append(text + {1: "", 2: "²", 3: "³"}.get(k, f"^{k}"))
    below = "·".join(bottom)
    return ("·".join(top) or "1") + (f"/({below})" if len(bottom) > 1 else f"/{below}" if bottom else "")


def _factor(term: Term) -> str:
    plain = term.atom.op not in (*BINDERS, "inv") if term.atom else _term(term).isdigit()
    return _term(term) if plain else f"({_term(term)})"


def _atom(atom: Atom) -> str:
    op, args = atom.op, atom.args
    if op in _BINDERS:
        index = variable("ijklm"[min(sum(each.op in _BINDERS for each in atom.inside), 4)], whole=True)
        return f"{_BINDERS[op]}_{_atom(index)} {_factor(body_at(atom, index.term))}"
    if op in ("var", "mass", "value", "occupancy", "iterate"):
        shown = [each for each in args[op == "mass" :] if not (each.atom and each.atom.op == "table")]
        return _member(atom.name.rpartition("§")[2] or op, shown if op in ("var", "mass") else shown[1:])
    if op in INDICATORS:
        return f"𝟙{{{_proposition(Sign(op, args[0]))}}}"
    match op:
        case "argmax" | "table":
            return "i*"
        case "root":
            return f"√{_factor(args[0])}" if args[1].value == 2 else f"{_factor(args[0])}^(1/{args[1].value})"
        case "pow":
            return f"{_factor(args[0])}^{_factor(args[1])}"
        case "exp" if args[0].value == 1:
            return "e"
    return _FORMS.get(op, op + "({})").format(", ".join(map(_term, args)))


def _member(name: str, indices: list[Term]) -> str:
    rest = list(indices)
    name = plain_name(name)
    while "#" in name and rest:
        name = name.replace("#", _factor(rest.pop(0)).replace(" ", ""), 1)
    return name + (f"({', '.join(map(_term, rest))})" if rest else "")
