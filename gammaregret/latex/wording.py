"""What the words at the head of a proof say that it proves. Positions are those of the expanded text."""

import re
from functools import lru_cache

from .outline import END_OF_PROOF, REFERENCE, Draft, Passage
from .source import Source, end_of
from .vocabulary import PROOF, family, is_kind

LONGEST_TITLE = 600

_WORD = re.compile(rf"\\[A-Za-z@]+|\$[^$]*\$|[^\W\d_]+|[{REFERENCE}.:,)\]]")
LINKS = {"of", "the", "and", "proof", "sketch", "our", "main", "restated", "restatement", "i", "ii", "a", "b"}
LINKS |= {"eq", "equation", "part", "item", "both", "for", "von", "du", "de", "la", "le", "del"}
# What follows one of these is a tool of the proof, and not its subject.
_TOOLS = {"using", "via", "assuming", "given", "based", "modulo", "see", "cf", "follows", "uses", "similar"}
_TOOLS |= {"applying", "application", "needed", "used"}
_NEAR_TOOLS = {"from", "by", "with", "without", "under", "following", "implies", "as", "like"}

END_MARK = re.compile(END_OF_PROOF + r"|(?:\\hfill\s*\$?|\$)\s*\\(?:square|blacksquare|Box)\s*\$")
SAYS_PROOF = re.compile(rf"(?<![A-Za-z])(?:{PROOF}|[Pp]roving)(?![A-Za-z])")
_OF = r"(?:of|for|von|des|der|du|del?|della)(?: (?:the|our|la))?"
PROOF_OF = re.compile(rf"\b(?!proofs|preuves)(?:{PROOF} (?:sketch )?{_OF}|proving(?: the| our)?) (?!concept)")
_MAIN = re.compile(r"\bmain\b|haupt|principal")
_PART_OF = re.compile(r"\s*(?:of |for )?the (?:\w+ ){0,2}(?:bound|part|statement|inequality)s? (?:in|of)\b")
_TITLE_CLOSES = re.compile(r"\)[.:]\s*\}|\0\s*\}(?=\s*\0)")  # A bold one.
_BOLD = r"(?:\\(?:text(?:bf|it|sc)|emph|underline)\s*\{|\{\s*\\(?:bf|it|em|sc|bfseries|itshape|scshape)\b)\s*"
RUN_IN = re.compile(  # Before "Proof of", a macro that we do not know is taken to set a title.
    rf"(?:{_BOLD}|\\(?!foot|caption|mark)[A-Za-z]+\{{(?=Proof of ))(?![a-zа-я\s])"
    rf"(?=(?:Sketch of (?:the )?)?{PROOF}(?:\s+[Ss]ketch)?"
    rf"(?:\s*[.:}}(]|[\s~]+of\b|(?:[\s~]+\w+){{1,2}}[\s~]*{REFERENCE}))"
)
BOLD_COPY = re.compile(rf"(?:\\noindent\s*|\n[ \t]*\n[ \t]*){_BOLD}(?:[A-Z][a-z]+[\s~]*)?(?={REFERENCE})")
STEP = re.compile(r"(\W|\\[a-z]+)*(step|case|part)\b", re.I)
_WORDS_AS_TITLE = re.compile(
    rf"\s*(\((?:Proof )?of [^)]{{1,40}}\)|(Sketch of (the )?)?{PROOF}[^}}]{{0,200}}\}})"
)
SKETCH = re.compile(r"sketch|outline|idea|overview", re.I)
DEFERS = re.compile(r"sketch|outline|appendi|supplement|defer|postpone|^\W*see\b", re.I)
# A title that says so little may be that of any proof. Any other names a part, or a further proof.
BARE = re.compile(rf"(?:\W|\\[a-z]+|{PROOF}|sketch|outline|of|the)*+", re.I)
QUOTED = re.compile(r"\\cite|\b(recall|known|standard|classical|due to|borrow|quote)|\b(19|20)\d\d\b", re.I)
_PROMISE = re.compile(
    r"\b(?:(?:now|next|ready to|position to|proceed to|turn to|finally|return to)\s+(?:\w+\s+){0,2}?)"
    r"(?:prove|proof of)\b(?=[^.]*[.:]?\s*$)",
    re.I,
)
_TOOL_BEFORE = re.compile(
    r"\b(by|from|us(e|ing)|appl(y|ying)|invok(e|ing)|combin(e|ing)|with|via"
    r"|(thanks|according) to|(view|consequence|corollary) of|(?<=\0 )and)[\s~]+(the\s+)?(\w+\.?[\s~]*)?$",
    re.I,
)
_GOAL = re.compile(r"\b(prov\w+|show\w*|(?<!view )of|in|this|get|obtain)[\s~]+(\w+\.?[\s~]*)?$", re.I)
_FOLLOWS = re.compile(r"[\s~]*(\w+\s+)?(follows|is|holds)\b")
_TOOL_AFTER = re.compile(r"[\s~]*(\w+\s+)?(gives?|impl(y|ies)|yields?|shows?|tells|applies)\b")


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
    previous, start = "", end_of(_PART_OF, text, start)
    closed = _TITLE_CLOSES.search(text, start, end := min(end, start + LONGEST_TITLE))
    for match in _WORD.finditer(text, start, closed.end() if closed else end):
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


def head_of_proof(text: str, proof: Passage, end: int) -> tuple[str, list[int]]:
    """Its title, or the first words that stand for one, and the references to what it proves."""
    start = proof.start
    body, last = title_end(text, start, "["), min(end, start + len(proof.title))
    if proof.name == "proof" and not SAYS_PROOF.search(text, body, last):
        found = subjects_of_title(text, start, body) or subjects_of_sentence(text, body, last)
    else:
        found = subjects_of_title(text, start, last)
    if not found and BARE.fullmatch(text, start, body):
        found = subjects_of_opening(text, body, end)
    words = _WORDS_AS_TITLE.match(text, start, end) if last == start else None
    return words[0] if words else text[start:last], found


def promise(text: str, start: int, end: int) -> int | None:
    """Where the subject starts of a last sentence such as "We are now ready to prove Theorem 1."."""
    match = _PROMISE.search(text, max(start, end - 300), end)
    return match.end() if match else None


def is_goal(text: str, position: int) -> bool:
    """Whether the reference is one as in "to prove Lemma 1", which the proof of Lemma 1 may well say."""
    return bool(_GOAL.search(text, max(position - 40, 0), position) or _FOLLOWS.match(text, position + 1))


def is_tool(text: str, position: int) -> bool:
    """Whether the reference is one as in "by Lemma 1", which the proof of Lemma 1 would not say."""
    before = _TOOL_BEFORE.search(text, max(position - 40, 0), position)
    return bool(before or _TOOL_AFTER.match(text, position + 1))


@lru_cache(maxsize=10_000)
def plain(text: str) -> str:
    """Its words alone, in lower case."""
    uncited = re.sub(r"\\cite\w*(\[.*?\])*\{.*?\}", "", text)
    return " ".join(re.findall(r"(?<![\\\w])[^\W_]+", uncited)).lower()


def is_main(words: str) -> bool:
    return bool(_MAIN.search(words.lower()))


def described(title: str, position: int, statements: list[Draft]) -> list[Draft]:
    """The earlier results that a title such as "Proof of the main theorem" may mean, in their order."""
    if not (match := PROOF_OF.search(plain(title)) or re.match("of (?:the )?", plain(title))):
        return []
    words = plain(title)[match.end() :]
    results = [each for each in statements if each.start < position and each.asserts and not each.original]
    if titled := [x for x in results if words in (name := plain(x.title or ""), f"{name} {x.kind}")]:
        return titled
    kind = family(words.removeprefix("haupt"))
    if not kind or re.search(r"(ms|mas|ons|ies|lts)\b", words):
        return []
    main = is_main(words)
    fits = [each for each in results if each.family == ("theorem" if main and kind == "result" else kind)]
    marked = [x for x in fits if main and re.search("(?i)main|haupt", f"{x.kind} {x.title} {x.labels}")]
    return marked or fits
