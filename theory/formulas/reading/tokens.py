"""LaTeX as tokens. Spacing and sizes are dropped, other spellings are unified, and bars are paired."""

import re
from typing import NamedTuple

from ..errors import Ambiguous, FormulaError, Place

LONGEST = 4000  # Characters.

_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega vartheta varphi varrho ell"
)
GREEK = dict(
    zip(("\\" + name for name in _NAMES.split()), "αβγδεζηθικλμνξπρστυϕχψωΓΔΘΛΞΠΣΥΦΨΩϑφϱℓ", strict=True)
)
FUNCTIONS = (
    *("log", "exp", "sin", "cos", "tanh", "sinh", "cosh", "sign", "max", "min", "det", "tr", "diag"),
    *("KL", "TV", "Var", "span", "greedy", "softmax", "entropy"),
)
_SPELLINGS = {
    "≤": r"\le \leq \leqslant \leqq <= ⩽",
    "≥": r"\ge \geq \geqslant \geqq >= ⩾",
    "≠": r"\ne \neq !=",
    "<": r"\lt",
    ">": r"\gt",
    "=": "==",
    "⪯": r"\preceq \preccurlyeq ≼",
    "⪰": r"\succeq \succcurlyeq ≽",
    "≺": r"\prec",
    "≻": r"\succ",
    "≲": r"\lesssim",
    "≳": r"\gtrsim",
    "≍": r"\asymp",
    ":=": r"\coloneqq \coloneq \triangleq \doteq \defeq \equiv ≔",
    "∈": r"\in",
    "~": r"\sim ∼",
    "⟹": r"\implies \Rightarrow \Longrightarrow ⇒",
    "·": r"\cdot \cdotp ⋅",
    "×": r"\times",
    "⊙": r"\odot",
    "*": r"\ast \star ∗",
    "^": "**",
    "-": "− –",
    "/": r"\div",
    "∧": r"\wedge \land",
    "∨": r"\vee \lor",
    "∞": r"\infty",
    "⊤": r"\top \intercal",
    "'": r"\prime ′ ’",
    "…": r"\dots \ldots \cdots \dotsc \dotsb ...",
    "mid": r"\mid \parallel ∣",
    ":": r"\colon",
    "for": r"\forall ∀",
    "|": r"\vert",
    "‖": r"\| \Vert",
    "|(": r"\lvert",
    "|)": r"\rvert",
    "‖(": r"\lVert",
    "‖)": r"\rVert",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\sqrt": "sqrt √",
    r"\sum": "∑ sum",
    r"\prod": "∏",
    r"\nabla": "∇",
    r"\partial": "∂",
    r"\log": r"\ln ln",
    r"\max": r"\sup",
    r"\min": r"\inf",
    r"\tr": r"\Tr Tr trace",
    r"\sign": r"\sgn sgn",
    r"\epsilon": r"\varepsilon ϵ \eps",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\bar": r"\overline",
    r"\mathbf": r"\boldsymbol \bm \pmb \textbf",
    r"\mathbb": r"\mathbbm \mathds \Bbb",
    r"\mathrm": r"\operatorname \operatorname* \text \textrm \textnormal \mathsf "
    r"\mathit \textit \mbox \textup",
    **{
        "\\" + name: name for name in FUNCTIONS if name not in ("log", "max", "min", "tr", "sign", "TV", "KL")
    },
}
SAME = {
    **{letter: name for name, letter in GREEK.items()},
    **{name: "\\" + name for name in ("log", "max", "min")},
    **{other: usual for usual, others in _SPELLINGS.items() for other in others.split()},
}
PAIRS = {"(": ")]", "[": "])", "{": "}", r"\{": (r"\}",), "⌊": "⌋", "⌈": "⌉", "⟨": "⟩"}
RELATIONS = ("=", "≠", "<", "≤", ">", "≥", "⪯", "⪰", "≺", "≻", "≲", "≳", "≍", ":=", "∈", "~")
ACCENTS = (r"\hat", r"\tilde", r"\bar", r"\check", r"\underline", r"\dot", r"\vec")
FONTS = (r"\mathcal", r"\mathbb", r"\mathbf", r"\mathscr", r"\mathfrak")
OPERATORS = (r"\sum", r"\prod", r"\nabla", r"\partial", *("\\" + name for name in FUNCTIONS))
_KNOWN = (*ACCENTS, *FONTS, *OPERATORS, *_SPELLINGS, r"\dagger", r"\exists", r"\over", r"\choose")
_SQUARES = {"²": "2", "³": "3"}
CLOSERS = (")", "]", "}", r"\}", "⌋", "⌉", "⟩")
_INFIX = (*RELATIONS, ",", ";", ":", "·", "×", "*", "/", "∧", "∨", "mid", "^", "_", "for", "and", "⟹")
_WORDS = {
    "and": "and",
    "for": "for",
    "forall": "for",
    "if": "if",
    "otherwise": "otherwise",
    "else": "otherwise",
}
_PROSE = ("or", "where", "with", "when", "then", "not", "abs", "floor", "ceil", "frac", "cdot", "leq", "geq")

_TOKEN = re.compile(
    r"""
      (?P<skip> \s+ | [$~] | %[^\n]* | \\[ ,;:!()\[\]] | \\(?:label|tag\*?|hspace\*?|phantom)\{[^{}]*\}
        | \\(?:q?quad|displaystyle|textstyle|(?:no)?limits|nonumber|notag|middle|rm|mathop)(?![A-Za-z])
        | \\(?:left|right)\. | \\[bB]igg?m?(?![A-Za-z])
        | \\(?:begin|end)\{(?:equation|align|aligned|split|gather|multline)\*?\} )
    | \\(?P<side>left|right|[bB]igg?[lr])(?![A-Za-z]) \s* (?P<bar> \| | \\\| | \\[vV]ert(?![A-Za-z]))?
    | (?P<number> (?:[0-9]{1,3}(?:(?:\{,\}|\\,)[0-9]{3})+ | [0-9]+) (?:\.[0-9]+)? | \.[0-9]+ )
    | (?P<word> [A-Za-z]+ )
    | \\(?:begin|end)\{d?cases\} | \\operatorname\* | \\[A-Za-z]+ | \\.
    | := | <= | >= | !=(?=\s) | == | \*\* | \.\.\. | .
    """,
    re.VERBOSE | re.DOTALL,
)
_TEXT = re.compile(r"\s*\{\s*(?:\\rm\s*)?([A-Za-z][A-Za-z ,-]*)\}")
_ESCAPED = re.compile(r"[\a\b\f\v]|\r(?!\n)|\t(?=op|imes|heta|au|ext|ilde|frac|anh)|\n(?=abla|eq\b)")


class Token(NamedTuple):
    kind: str  # number, letter, word, or else the usual spelling of a sign or a command
    text: str
    place: Place


def tokenize(text: str, lenient: bool = False) -> list[Token]:
    """The last token is of the kind `end`. With `lenient`, an unknown word or command is a name."""
    if len(text) > LONGEST:
        cause = f"this has {len(text):,} characters, and the limit is {LONGEST:,}"
        raise FormulaError(cause, Place(text, LONGEST, LONGEST + 1))
    if escaped := _ESCAPED.search(text):
        cause = 'Python has taken a backslash for an escape here: write the formula as r"…"'
        raise FormulaError(cause, Place(text, *escaped.span()))
    tokens: list[Token] = []
    position = cases = 0
    while match := _TOKEN.match(text, position):
        place, position = Place(text, *match.span()), match.end()
        kind = SAME.get(match[0], match[0]).replace("dcases", "cases")
        cases += (kind == r"\begin{cases}") - (kind == r"\end{cases}")
        if match["bar"]:
            side = "(" if match["side"] == "left" or match["side"].endswith("l") else ")"
            tokens.append(Token(SAME.get(match["bar"], match["bar"]) + side, "", place))
        elif match["skip"] or match["side"] or (kind in ("&", "\\\\") and not cases):
            continue
        elif kind in _SQUARES:
            tokens += [Token("^", "^", place), Token("number", _SQUARES[kind], place)]
        elif match["number"]:
            tokens.append(_number(place))
        elif kind == r"\mathrm" and (words := _TEXT.match(text, position)):
            tokens += _text(words[1], Place(text, match.start(), position := words.end()), lenient)
        elif match["word"] and not kind.startswith("\\"):
            is_name = re.fullmatch("[A-Za-z](?=.*[aeiou])[a-z]{3,}", match[0]) and "\\" + kind not in GREEK
            tokens += [Token("word", match[0], place)] if lenient and is_name else _letters(place)
        elif (
            lenient
            and (re.fullmatch(r"\\[A-Za-z]+", kind) or kind.isalpha())
            and (kind not in (*_KNOWN, *GREEK) or kind in (r"\nabla", r"\partial"))
        ):
            tokens.append(Token("letter", kind, place))
        else:
            tokens.append(Token("letter" if kind in GREEK else kind, kind, place))
    while tokens and tokens[-1].kind in (".", ",", ";"):
        tokens.pop()
    return [*_with_paired_bars(tokens, lenient), Token("end", "", Place(text, len(text.rstrip()), len(text)))]


def _number(place: Place) -> Token:
    text, start, end = place
    if power := re.match(r"[eE]([-+]?[0-9]+)", text[end:]):
        readings = rf"{place.words} \cdot 10^{{{power[1]}}}", rf"{place.words} \cdot {power[0]}"
        raise Ambiguous(Place(text, start, end + power.end()), *readings)
    return Token("number", re.sub(r"\{,\}|\\,", "", text[start:end]), place)


def _letters(place: Place) -> list[Token]:
    """A run of letters is a product, unless it is plainly a word."""
    text, start, end = place
    word = text[start:end]
    if word in _WORDS:
        return [Token(_WORDS[word], word, place)]
    if word in ("all", "every", "each", "any") and text[:start].rstrip().endswith("for"):
        return []
    arguments = re.match(r"\s*(?:\\left)?\(([^)]*)", text[end:])
    if arguments and (word in ("KL", "tr", "sign") or (word == "TV" and "," in arguments[1])):
        return [Token("\\" + word, word, place)]
    if word in _PROSE or (len(word) > 2 and "\\" + word in GREEK):
        raise FormulaError(f"“{word}” is no LaTeX that we know. Is a backslash missing?", place)
    if len(word) > 2 and text[:start].rstrip().endswith("_{") and word.islower() and word not in "hijklmn":
        return [Token("word", word, place)]
    return [Token("letter", letter, Place(text, at, at + 1)) for at, letter in enumerate(word, start)]


def _text(words: str, place: Place, lenient: bool) -> list[Token]:
    r"""What stands in \mathrm{…} or \text{…}."""
    words = " ".join(words.replace(",", " ").split())
    if re.fullmatch("for( (all|every|each|any))?", words):
        return [Token("for", words, place)]
    if words in _WORDS:
        return [Token(_WORDS[words], words, place)]
    name = SAME.get(words, "\\" + {"kl": "KL", "var": "Var", "sp": "span"}.get(words, words))
    if name[1:] in FUNCTIONS:
        return [Token(name, words, place)]
    if (" " in words or words in _PROSE) and not lenient:
        raise FormulaError(f"we cannot read the words “{words}”: say it in symbols", place)
    return [Token("word" if len(words) > 1 else "letter", words, place)]


def _with_paired_bars(tokens: list[Token], lenient: bool) -> list[Token]:
    """Within each pair of brackets, a plain bar opens, closes, or parts P(s' | s, a) and KL(p ‖ q)."""
    groups: list[list[int]] = [[]]
    finished = []
    for position, token in enumerate(tokens):
        if token.kind in PAIRS:
            groups.append([])
        elif token.kind in CLOSERS and len(groups) > 1:
            finished.append(groups.pop())
        elif token.kind in ("|", "‖"):
            groups[-1].append(position)
    for bars in (*finished, *groups):
        for position, role in zip(bars, _roles(tokens, bars, lenient), strict=True):
            kind = "mid" if role == "mid" else tokens[position].kind + role
            tokens[position] = tokens[position]._replace(kind=kind)
    doubled = {at for at in range(1, len(tokens)) if tokens[at - 1].kind == tokens[at].kind == "mid"}
    return [token for position, token in enumerate(tokens) if position not in doubled]


def _roles(tokens: list[Token], bars: list[int], lenient: bool) -> tuple[str, ...]:
    """Of the ways to pair them, the one in which each closes as early as it can."""
    ways: dict[tuple[tuple[str, ...], bool], tuple[str, ...]] = {((), False): ()}  # By what is still open.
    for position in bars:
        bar, before = tokens[position].kind, tokens[position - 1].kind if position else "("
        after = tokens[position + 1].kind if position + 1 < len(tokens) else ")"
        follows_operand = before not in (*_INFIX, *PAIRS, "+", "-", "|(", "‖(") or (
            before in ("*", "+", "·") and tokens[position - 2].kind in ("^", "_")
        )
        earlier, ways = ways, {}
        for (unclosed, just_opened), roles in earlier.items():
            if unclosed[-1:] == (bar,) and follows_operand and not (just_opened and before in "|‖"):
                ways.setdefault((unclosed[:-1], False), (*roles, ")"))
            if after not in (*_INFIX, *CLOSERS) and len(unclosed) < 5:
                ways.setdefault(((*unclosed, bar), True), (*roles, "("))
    if ((), False) in ways:
        return ways[(), False]
    if lenient or len(bars) == 1 or bars == [bars[0], bars[0] + 1]:
        return ("mid",) * len(bars)
    raise FormulaError(r"these bars do not pair up: write \lvert … \rvert", tokens[bars[-1]].place)
