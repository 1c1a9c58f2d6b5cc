"""LaTeX as MathML, which a browser sets with no script and no network. The author's text stays text."""

import html
import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape
from pylatexenc.latex2text import LatexNodes2Text

from ...latex.expansion import Token
from ...latex.tidying import joined, tidied
from ...latex.transcript import Math

_TAGS = frozenset(
    [
        "mi",
        "mn",
        "mo",
        "mtext",
        "mspace",
        "mrow",
        "mfrac",
        "msqrt",
        "mroot",
        "msub",
        "msup",
        "msubsup",
        "munder",
        "mover",
        "munderover",
        "mtable",
        "mtr",
        "mtd",
        "mstyle",
        "mpadded",
        "mphantom",
    ]
)
_ATTRIBUTES = frozenset(
    [
        "stretchy",
        "fence",
        "form",
        "accent",
        "columnalign",
        "displaystyle",
        "linethickness",
        "mathvariant",
        "width",
    ]
)
_VALUE = re.compile(r"[\w .-]{1,40}")
_ROWS = re.compile(r"\\(begin|end)\s*\{(aligned|split|gathered|alignedat|multlined)\}")
_LINKS = re.compile(r"\\href\s*\{[^{}]*\}")
_REFERENCES = re.compile(r"\\(?:[A-Za-z]*ref|cite[a-z]*)\*?(?:\[[^]]*\])*\{([^{}]*)\}")


def typeset(latex: str, display: bool = False) -> Markup:
    """What cannot be set is shown as it is written."""
    try:
        element = convert_to_element(_REFERENCES.sub(r"\\text{[\1]}", _LINKS.sub("", latex)))
    except Exception:  # It has a class of its own for each slip.
        return Markup("<code>{}</code>").format(latex)
    return Markup('<math displaystyle="{}">{}</math>').format(
        str(display).lower(), Markup().join(map(_rebuilt, element))
    )


def _rebuilt(element: Element) -> Markup:
    """From the tags and attributes that only say how it looks."""
    tag = element.tag if element.tag in _TAGS else "mrow"
    looks = Markup().join(
        Markup(' {}="{}"').format(name, value)
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES and _VALUE.fullmatch(value)
    )
    text = re.sub(r"&#x[0-9A-Fa-f]+;", lambda code: html.unescape(code[0]), element.text or "")
    return Markup("<{0}{1}>{2}{3}</{0}>").format(tag, looks, text, Markup().join(map(_rebuilt, element)))


def _rows(tokens: Iterable[Token]) -> list[str]:
    rows, depth = [list[Token]()], 0
    for token in tidied(tokens):
        if (
            _ROWS.fullmatch(token.text)
            or token.text.startswith(r"\label{")
            or (token.text == "&" and not depth)
        ):
            continue
        depth += token.text.startswith(r"\begin") - token.text.startswith(r"\end")
        if token.text == "\\\\" and not depth:
            rows.append([])
        else:
            rows[-1].append(token._replace(text=token.text.replace(r"\intertext", r"\text")))
    return list(filter(None, map(joined, rows)))


def passage(pieces: Iterable[str | Math]) -> Markup:
    found = []
    for piece in pieces:
        if isinstance(piece, str):
            found.append(escape(prose(piece)))
        elif piece.is_display:
            found += [
                Markup('<span class="display">{}</span>').format(typeset(row, True))
                for row in _rows(piece.tokens)
            ]
        else:
            found.append(typeset(" ".join(_rows(piece.tokens))))
    return Markup().join(found)


def prose(latex: str) -> str:
    latex = _REFERENCES.sub(
        r"[\1]", _LINKS.sub("", re.sub(r"\\label\s*\{[^{}]*\}|\\(begin|end)\{[^{}]*\}", "", latex))
    )
    try:
        return f"{' ' * latex[:1].isspace()}{LatexNodes2Text().latex_to_text(latex)}"
    except Exception:  # A piece between two formulas may have a brace with no partner.
        return latex
