"""A tree as LaTeX, which reads back as the same tree, or as plain text. Both show how it is bracketed."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from .reading.tokens import GREEK
from .tree import DOT, ONE, ZERO, Call, Number, Reduce, Symbol, Tree, offset, shifted

RELATION, SUM, REACH, PRODUCT, POWER, ATOM = range(6)  # How tightly a form holds together.


class Form(NamedTuple):
    latex: str  # Its arguments are <0>, <1> and so on, or all of them <*>.
    text: str
    binds: int = ATOM
    needs: tuple[int, ...] = ()  # Of its arguments. One that binds less tightly gets brackets.


def _function(name: str, latex: str = "") -> Form:
    return Form((latex or rf"\operatorname{{{name}}}") + r"\left(<*>\right)", f"{name}(<*>)", POWER)


def _norm(latex: str, text: str) -> Form:
    return Form(rf"\left\|<0>\right\|_{{{latex}}}", f"‖<0>‖{text}", POWER)


SIGNS = {
    **{sign: sign for sign in "=<>"},
    **{"≠": r"\ne", "≤": r"\le", "≥": r"\ge", "⪯": r"\preceq", "⪰": r"\succeq", "≺": r"\prec", "≻": r"\succ"},
}
_PRODUCT = Form(r"<0> \cdot <1>", "<0>·<1>", PRODUCT, (PRODUCT, POWER))
_RAISED = Form("{<0>}^{<1>}", "<0>^<1>", POWER, (ATOM, RELATION))
FORMS = {
    **{sign: Form(f"<0> {latex} <1>", f"<0> {sign} <1>", RELATION) for sign, latex in SIGNS.items()},
    "and": Form("<*>", "<*>", RELATION),
    "+": Form("<0> + <1>", "<0> + <1>", SUM, (SUM, REACH)),
    "-": Form("<0> - <1>", "<0> − <1>", SUM, (SUM, REACH)),
    "neg": Form("-<0>", "−<0>", SUM, (REACH,)),
    **dict.fromkeys(("*", "@", "outer", "on pairs"), _PRODUCT),
    "/": Form(r"\frac{<0>}{<1>}", "<0>/<1>", REACH, (PRODUCT, POWER)),
    **dict.fromkeys(("^", "matrix power"), _RAISED),
    "sqrt": Form(r"\sqrt{<0>}", "√(<0>)", POWER),
    "root": Form(r"\sqrt[<1>]{<0>}", "root(<0>, <1>)", POWER),
    **{
        name: _function(name, "\\" + name)
        for name in ("exp", "sin", "cos", "tanh", "sinh", "cosh", "max", "min")
    },
    **{name: _function(name) for name in ("sign", "det", "tr", "diag", "span", "TV", "softmax", "entropy")},
    "log": Form(r"\ln\left(<0>\right)", "ln(<0>)", POWER),
    "abs": Form(r"\left|<0>\right|", "|<0>|"),
    "floor": Form(r"\left\lfloor <0> \right\rfloor", "⌊<0>⌋"),
    "ceil": Form(r"\left\lceil <0> \right\rceil", "⌈<0>⌉"),
    "plus": Form(r"\left(<0>\right)_{+}", "(<0>)₊", POWER),
    "binom": Form(r"\binom{<0>}{<1>}", "binom(<0>, <1>)", POWER),
    "factorial": Form("<0>!", "<0>!", POWER, (ATOM,)),
    "indicator": Form(r"\mathbb{1}\left\{<0>\right\}", "𝟙{<0>}", POWER),
    "e": Form("e", "e"),
    "pi": Form(r"\pi", "π"),
    "dot": Form(r"\cdot", "·"),
    "best": Form("*", "*"),
    "any size": Form("d", "d"),
    "identity": Form("I", "I"),
    "ones": Form(r"\mathbf{1}", "𝟏"),
    "transpose": Form(r"{<0>}^{\top}", "<0>ᵀ", POWER, (ATOM,)),
    "inverse": Form("{<0>}^{-1}", "<0>⁻¹", POWER, (ATOM,)),
    "matrix root": Form("{<0>}^{1/2}", "<0>^(1/2)", POWER, (ATOM,)),
    "inner": Form(r"\left\langle <0>, <1> \right\rangle", "⟨<0>, <1>⟩"),
    "eigmin": _function("λ_min", r"\lambda_{\min}"),
    "eigmax": _function("λ_max", r"\lambda_{\max}"),
    "largest": _function("max", r"\max"),
    "least": _function("min", r"\min"),
    **dict.fromkeys(("norm 1", "column norm"), _norm("1", "₁")),
    **dict.fromkeys(("norm 2", "spectral norm"), _norm("2", "₂")),
    **dict.fromkeys(("norm ∞", "row norm"), _norm(r"\infty", "_∞")),
    "norm F": _norm("F", "_F"),
    **dict.fromkeys(("norm p", "weighted norm"), _norm("<1>", "_(<1>)")),
    **dict.fromkeys(("KL", "binary KL"), Form(r"\mathrm{KL}\left(<0>, <1>\right)", "KL(<0> ‖ <1>)", POWER)),
    "greedy": _function("greedy"),
    "gradient": Form(r"\nabla_{<0>}\left(<1>\right)", "∇_<0>(<1>)", POWER),
}
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "check": "\u030c", "underline": "\u0332"}
_LETTERS = {**GREEK, r"\mathcal{T}": "𝒯", r"\infty": "∞", r"\dagger": "†", r"\max": "max", r"\min": "min"}
_LETTERS |= {r"\|": "‖", r"\int": "∫", r"\nabla": "∇", r"\partial": "∂"}
_DOUBLE_STRUCK = {rf"\mathbb{{{plain}}}": own for plain, own in zip("1CEINPQRVZ", "𝟙ℂ𝔼𝕀ℕℙℚℝ𝕍ℤ", strict=True)}
_BIG = {"sum": "Σ", "prod": "Π", "max": "max", "min": "min"}
_OF_AN_MDP = {  # With its letter.
    **{"V": "V", "Q": "Q", "A": "A", "occupancy": "d", "pair occupancy": "d", "under policy": "P"},
    "pair chain": "P",
    **{"optimal policy": r"\pi", "soft policy": r"\pi", "soft V": "V", "soft Q": "Q"},
}


def as_latex(tree: Tree) -> str:
    return _Typesetter(latex=True).at(tree, RELATION)


def as_text(tree: Tree) -> str:
    return _Typesetter(latex=False).at(tree, RELATION)


def plain_name(name: str) -> str:
    r"""V̂_max for \hat{V}_{\max}."""
    name = re.sub(r"\\mathcal\{T\}|\\[A-Za-z]+|\\.", lambda found: _LETTERS.get(found[0], found[0]), name)
    while found := re.search(r"\\(hat|tilde|bar|check|underline|dot|vec|math[a-z]+)\{([^{}]*)\}", name):
        inside = found[2][:1] + _ACCENTS.get(found[1], "") + found[2][1:]
        name = name[: found.start()] + _DOUBLE_STRUCK.get(found[0], inside) + name[found.end() :]
    name = re.sub(r"(\\[A-Za-z]+) (?=\w)| ", lambda found: found[0] if found[1] else "", name)
    return re.sub(r"\^\*", "*", re.sub(r"(?<=[_^])\{(\w+|.)\}", r"\1", name))


def python_name(name: str) -> str:
    r"""`gamma` for \gamma, `hat_V` for \hat{V}, and `a` for the family a_i."""
    name = re.sub(r"[_^]?\{?\(?[#,]+\)?\}?|\\math(rm|bf|cal|bb)", "", name).replace("^{*}", "_star")
    return re.sub(r"[\\{} ]", "", re.sub(r"\\(\w+)\{", r"\1_", name).replace("^", "_"))


def _moved(index: Tree, by: int) -> Tree:
    pair = offset(index)
    return shifted(Symbol(pair[0]), pair[1] + by) if pair else shifted(index, by)


def _decimal(value: Fraction) -> str | None:
    digits = max(value.denominator.bit_length() - 1, 0)
    if (scaled := value * 10**digits).denominator != 1:
        return None
    exact = Decimal((0, tuple(map(int, str(scaled.numerator))), -digits))
    return f"{exact:f}".rstrip("0").rstrip(".") if digits else str(value)


class _Typesetter:
    def __init__(self, latex: bool):
        self.latex = latex

    def at(self, tree: Tree, needed: int) -> str:
        written, binds = self.written(tree)
        return written if binds >= needed else self.bracketed(written)

    def bracketed(self, written: str) -> str:
        return rf"\left({written}\right)" if self.latex else f"({written})"

    def name(self, latex: str) -> str:
        return latex if self.latex else plain_name(latex)

    def script(self, mark: str, *items: Tree | str) -> str:
        inside = ",".join(each if isinstance(each, str) else self.at(each, RELATION) for each in items)
        if self.latex:
            return f"{mark}{{{inside}}}"
        inside = inside.replace(" ", "")
        return (
            inside
            if inside == "*"
            else f"{mark}{inside}"
            if re.fullmatch(r"\w'*", inside)
            else f"{mark}{{{inside}}}"
        )

    def written(self, tree: Tree) -> tuple[str, int]:
        match tree:
            case Number(value) if value < 0:
                return self.written(Call("neg", (Number(-value),)))
            case Number(value):
                ratio = Call("/", (Number(Fraction(value.numerator)), Number(Fraction(value.denominator))))
                return (digits, ATOM) if (digits := _decimal(value)) else self.written(ratio)
            case Symbol(name, indices):
                return self.symbol(name, indices), POWER if "^" in name or name.endswith(")") else ATOM
            case Reduce():
                return self.reduction(tree)
            case Call("entry", (base, *indices)):
                return self.entry(base, indices)
            case Call(op) if op in _OF_AN_MDP:
                return self.of_an_mdp(tree), POWER
        return self.special(tree) or self.formed(tree, FORMS[tree.op])

    def symbol(self, name: str, indices: tuple[Tree, ...]) -> str:
        given = iter(indices)
        if name.startswith("⟦"):  # An unknown term of a paper, with a hole for each index.
            filled_in = re.sub("#", lambda _: self.at(next(given), RELATION), name[1:-1])
            filled_in = re.sub(
                r"§(\d+)§(-?\d+)§",
                lambda at: self.at(_moved(indices[int(at[1])], int(at[2])), RELATION),
                filled_in,
            )
            return filled_in if self.latex else plain_name(filled_in)

        def filled(found: re.Match[str]) -> str:
            items = [next(given) for _ in range(found[0].count("#"))]
            if found[0].startswith("_"):
                return self.script("_", *items)
            inside = f"({', '.join(self.at(each, RELATION) for each in items)})"
            return inside if found[0].startswith("(") else f"^{{{inside}}}" if self.latex else f"^{inside}"

        stem, holes = re.fullmatch(r"(.*?)((?:_\{#.*|\^\{\(#.*|\(#.*)?)", name).groups()  # type: ignore[union-attr]
        stem = stem[1:-1] if stem.startswith("{") and not self.latex else stem
        return self.name(stem) + re.sub(r"_\{[#,]+\}|\^\{\([#,]+\)\}|\([#,]+\)", filled, holes)

    def formed(self, tree: Call, form: Form) -> tuple[str, int]:
        fraction = self.latex and tree.op == "/"
        needs = [*(() if fraction else form.needs), *[RELATION] * len(tree.args)]
        parts = [self.at(arg, need) for arg, need in zip(tree.args, needs, strict=False)]
        if form is _RAISED and not self.latex and not re.fullmatch(r"\w+", parts[1]):
            parts[1] = f"({parts[1]})"
        template = form.latex if self.latex else form.text
        if self.latex and template.startswith("{<0>}"):
            template = template.replace("{<0>}", "<0>", 1)
        filled = re.sub(
            r"<([0-9*])>", lambda at: ", ".join(parts) if at[1] == "*" else parts[int(at[1])], template
        )
        return filled, POWER if fraction else form.binds

    def special(self, tree: Call) -> tuple[str, int] | None:
        match tree:
            case Call("log", (argument, base)):
                name = r"\log" if self.latex else "log"
                return name + self.script("_", base) + self.bracketed(self.at(argument, RELATION)), POWER
            case Call("*", (left, right)) if left.shape and right.shape:
                return self.formed(tree, _PRODUCT._replace(latex=r"<0> \odot <1>", text="<0>⊙<1>"))
            case Call("cases", parts):
                written = [self.at(each, RELATION) for each in parts]
                if self.latex:
                    rows = zip(written[::2], [*written[1::2], r"\text{otherwise}"], strict=False)
                    return r"\begin{cases} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{cases}", ATOM
                cases = [
                    f"{value} if {test}" for value, test in zip(written[::2], written[1::2], strict=False)
                ]
                return "{" + ", else ".join(cases + written[-1:] * (len(written) % 2)) + "}", ATOM
            case Call("greedy for V", (_, values)):
                return self.written(Call("greedy", (values,)))
            case Call("next average", (*policy, values)):
                return (
                    f"{self.of_an_mdp(Call('under policy', tuple(policy)))} {self.at(values, ATOM)}",
                    PRODUCT,
                )
            case Call("bellman" | "soft bellman", (Call(model), policy, stage, values, times)):
                name = self.name(r"\hat{\mathcal{T}}" if model == "hat mdp" else r"\mathcal{T}")
                name += self.script("_", stage) * (stage != ZERO) + self.script("^", policy) * (
                    policy != Call("best")
                )
                name = name if times == ONE else self.bracketed(name) + self.script("^", times)
                return f"{name}{self.bracketed(self.at(values, RELATION))}", PRODUCT
        return None

    def of_an_mdp(self, tree: Call, stage: Tree | None = None) -> str:
        first, *rest = tree.args
        hat = (
            first.op == "hat mdp"
            if isinstance(first, Call)
            else getattr(first, "name", "").startswith(r"\hat")
        )
        letter = _OF_AN_MDP[tree.op]
        if tree.op in ("under policy", "pair chain"):
            letter = "P" if first.shape[-3:-2] == first.shape[-1:] else "r"
        policy = rest[0] if rest else Call("best")
        lower = [*rest[1:], *filter(None, [stage])]
        name = self.name(rf"\hat{{{letter}}}" if hat else letter) + self.script("^", policy)
        return name + (self.script("_", *lower) if lower else "")

    def entry(self, base: Tree, indices: list[Tree]) -> tuple[str, int]:
        staged = (
            len(base.shape) > 1
            and (offset(base.shape[0]) or ("",))[0] == "H"
            and base.shape[1] == Symbol("S")
        )
        stage, sizes = indices.pop(0) if staged else None, base.shape[staged:]
        if isinstance(base, Call) and base.op in _OF_AN_MDP:
            written = self.of_an_mdp(base, stage)
        else:
            plain = isinstance(base, Symbol) and not (stage and "_" in base.name)
            written = self.at(base, RELATION) if plain else self.bracketed(self.at(base, RELATION))
            written += self.script("_", stage) if stage else ""
        if all(index == DOT for index in indices):
            return written, POWER
        parts = [self.at(index, RELATION) for index in indices]
        policy = sizes == (Symbol("S"), Symbol("A")) and re.match(r"(\\hat\{)?\\pi|π", written)
        if policy or sizes == (Symbol("S"), Symbol("A"), Symbol("S")):
            bar = r" \mid " if self.latex else " | "
            return f"{written}({parts[-1]}{bar}{', '.join(parts[:-1])})", POWER
        return f"{written}({', '.join(parts)})", POWER

    def reduction(self, tree: Reduce) -> tuple[str, int]:
        index, low = self.name(tree.index), self.at(tree.low, RELATION)
        if tree.weights is not None:
            name = {"E": (r"\mathbb{E}", "E"), "Var": (r"\mathrm{Var}", "Var")}[tree.op][not self.latex]
            draw = (r"{} \sim {}" if self.latex else "{}∼{}").format(index, self.at(tree.weights, RELATION))
            return f"{name}{self.script('_', draw)}[{self.at(tree.body, RELATION)}]", POWER
        start = f"{index}={low}" + (f" : {self.at(tree.where, RELATION)}" if tree.where else "")
        limits = self.script("_", start) + self.script("^", tree.high)
        if tree.op == "table":
            return self.bracketed(self.at(tree.body, RELATION)) + limits, POWER
        name = "\\" + tree.op if self.latex else _BIG[tree.op]
        return f"{name}{limits} {self.at(tree.body, REACH)}", REACH
