"""What the words at the head of a proof say that it proves. Positions are those of the expanded text."""

import re

from .outline import REFERENCE
from .source import Source
from .vocabulary import PROOF, is_kind

LONGEST_TITLE = 600

_WORD = re.compile(rf"\\[A-Za-z@]+|\$[^$]*\$|[^\W\d_]+|[{REFERENCE}.:,)\]]")
LINKS = {"of", "the", "and", "proof", "sketch", "our", "main", "restated", "restatement", "i", "ii", "a", "b"}
LINKS |= {"eq", "equation", "part", "item", "both", "von", "du", "de", "la", "del"}
# What follows one of these is a tool of the proof, and not its subject.
_TOOLS = {"using", "via", "assuming", "given", "based", "modulo", "see", "cf", "follows", "uses", "similar"}
_TOOLS |= {"applying", "application", "needed", "used"}
_NEAR_TOOLS = {"from", "by", "with", "without", "under", "following", "implies", "as", "like"}

END_MARK = re.compile(r"(?:\\hfill\s*\$?|\$)\s*\\(?:square|blacksquare|Box)\s*\$")
SAYS_PROOF = re.compile(rf"(?<![A-Za-z])(?:{PROOF}|[Pp]roving)(?![A-Za-z])")
_BOLD = r"(?:\\(?:text(?:bf|it|sc)|emph|underline)\s*\{|\{\s*\\(?:bf|it|em|sc|bfseries|itshape|scshape)\b)\s*"
RUN_IN = re.compile(
    rf"{_BOLD}(?![a-zа-я\s])(?=(?:Sketch of (?:the )?)?{PROOF}(?:\s+[Ss]ketch)?"
    rf"(?:\s*[.:}}(]|[\s~]+of\b|(?:[\s~]+\w+){{1,2}}[\s~]*{REFERENCE}))"
)
BOLD_COPY = re.compile(rf"(?:\\noindent\s*|\n[ \t]*\n[ \t]*){_BOLD}(?:[A-Z][a-z]+[\s~]*)?(?={REFERENCE})")
STEP = re.compile(r"(\W|\\[a-z]+)*(step|case|part)\b", re.I)
SKETCH = re.compile(r"sketch|outline|idea|overview", re.I)
DEFERS = re.compile(r"sketch|outline|appendi|supplement|defer|postpone|^\W*see\b", re.I)
# A title that says so little may be that of any proof. Any other names a part, or a further proof.
BARE = re.compile(rf"(?:\W|\\[a-z]+|{PROOF}|sketch|outline|of|the)*+", re.I)
QUOTED = re.compile(r"\\cite|\b(recall|known|standard|classical|due to|borrow|quote)", re.I)
_PROMISE = re.compile(
    r"\b(?:(?:now|next|ready to|position to|proceed to|turn to|finally|return to)\s+(?:\w+\s+){0,2}?)"
    r"(?:prove|proof of)\b(?=[^.]*[.:]?\s*$)",
    re.I,
)
_TOOL_BEFORE = re.compile(
    r"\b(by|from|us(e|ing)|appl(y|ying)|invok(e|ing)|combin(e|ing)|with|via|thanks to|(?<=\0 )and)[\s~]+"
    r"(the\s+)?(\w+\.?[\s~]*)?$",
    re.I,
)
_TOOL_AFTER = re.compile(r"[\s~]*(\w+\s+)?(gives|implies|yields|shows|tells|applies)\b")


def title_end(text: str, start: int, openers: str = "[{") -> int:
    """Where the brackets and braces that stand at `start` end."""
    head, end = Source(text[start : start + LONGEST_TITLE], ""), 0
    for opener in openers:
        match = re.compile(rf"\s*\*?\s*\{opener}").match(head.text, end)
        if match and (closing := head.closing(match.end() - 1)) is not None:
            end = closing + 1
    return start + end


def subjects_of_title(text: str, start: int, end: int) -> list[int]:
    """The references of "Proof of Lemma 1 and 2 using Lemma 3" up to the word "using"."""
    found: list[int] = []
    words: list[str] = []
    for match in _WORD.finditer(text, start, end):
        word = match[0].lower()
        if word in _TOOLS or (word == REFERENCE and _NEAR_TOOLS.intersection(words if found else words[-2:])):
            break
        if word == REFERENCE:
            found.append(match.start())
            words.clear()
        elif word.isalpha():
            words.append(word)
    return found


def subjects_of_sentence(text: str, start: int, end: int) -> list[int]:
    """The references that follow `start` with no words between but such as "of Lemma"."""
    found: list[int] = []
    previous = ""
    for match in _WORD.finditer(text, start, min(end, start + LONGEST_TITLE)):
        word = match[0].lower()
        if word[0] == "\\":
            continue
        if previous == REFERENCE and word not in (",", "and", REFERENCE):
            break
        if word in ".:]" and len(previous) > 4 and previous not in ("proof", "sketch"):  # Not as in "Prop."
            break
        if word == REFERENCE:
            found.append(match.start())
        elif word.isalpha() and not is_kind(word) and word not in LINKS:
            break
        previous = word
    return found


def subjects_of_opening(text: str, start: int, end: int) -> list[int]:
    """Those of a proof whose text begins "of Lemma 1", "Proof of Lemma 1" or "(Lemma 1)"."""
    opening = re.sub(r"\\[A-Za-z]+|[\s{}~]", "", text[start : start + 100]).lower()
    named = re.match(rf"\(?(proof)?(sketch)?\(?of|(proof)?\([a-z.]*{REFERENCE}\)", opening)
    return subjects_of_sentence(text, start, end) if named else []


def subjects_of_promise(text: str, start: int, end: int) -> list[int]:
    """Those of a last sentence such as "We are now ready to prove Theorem 1."."""
    match = _PROMISE.search(text, max(start, end - 300), end)
    return subjects_of_sentence(text, match.end(), end) if match else []


def is_tool(text: str, position: int) -> bool:
    """Whether the reference is one as in "by Lemma 1", which the proof of Lemma 1 would not say."""
    return bool(
        _TOOL_BEFORE.search(text, max(position - 40, 0), position) or _TOOL_AFTER.match(text, position + 1)
    )


def plain(text: str) -> str:
    """Its words alone, in lower case."""
    return " ".join(
        re.findall(r"(?<![\\\w])[^\W_]+", re.sub(r"\\cite\w*(\[.*?\])*\{.*?\}", "", text))
    ).lower()
