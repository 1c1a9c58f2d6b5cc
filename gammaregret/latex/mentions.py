"""What each mention in the text names: a reference, a typed "Lemma 2.1", or "the previous lemma".

All three become the same mark in the text, so that titles, pointers and proofs read them alike. Some are
*passing*: they may say what a proof proves, but are no use of a statement. Such are "unlike Lemma 1", and a
typed number beside a citation, which is probably that of another paper.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from .outline import REFERENCE, Draft, Outline, Passage, started
from .vocabulary import SECTION, family, is_kind, with_accents

_NUMBER = r"(?:(?:[A-Z][.-]?)?\d+|[IVX]+|[A-Z])(?:\.\d+)*(?![A-Z\d]|[a-z]{2})"
_AND = r"(?:,?[\s~]*(?:and|\\&)|,|--?|–)[\s~]*"
_TYPED = re.compile(rf"(?<![\\\w])([^\W\d_]{{2,}}?)(?:\.?[\s~]+[$(]?|(?=\d))({_NUMBER}(?:{_AND}{_NUMBER})*)")
_ACCENTED = re.compile(r"""\\[`'^"](?:\w|\{\w\}|\\[`'^"])+""")  # A word, from its first accent on.
_BACK = r"previous|preceding|above|last|(?:vorig|vorherig|vorangehend|obig|letzt)e[nms]?"
_RELATIVE = re.compile(
    rf"\b(?:({_BACK}|following|next|[Tt]his)\s+(?:(two|three)\s+)?([A-Za-z]+)"
    r"|(?:[Tt]he|[Ll]es?|[Ll]a|du|[Ee]l|[Ii]l)\s+(\w+)\s+(above|below|précédente?s?|anterior|precedente))\b"
)
_SPOKEN_OF = {"theorem", "lemma", "proposition", "corollary", "claim"}  # Not so "the above condition".
_BARE_LABEL = re.compile(r"(?<![\w:.-])[\w.-]+:[\w:.+-]*\w")  # As a macro that we cannot follow leaves it.
_RANGE = re.compile(rf"{REFERENCE}[\s~)]*(?:--?|–|to|through)[\s~(]*(?={REFERENCE})")
_CITED_BEFORE = re.compile(
    r"(\\cite\w*\*?(\[[^]]*|[^.]{0,60}(?<!\} and ))|\b(their|his|her|al\.)[\s,(]*|\d{4}[),\s]*|\0\s*\()$"
)
_CITED_AFTER = re.compile(r"[^.]{0,20}\\cite|(\(\w+\))?[\s~$]*(of|in|from)[\s~]+(?!the main|Sec|App)[A-Z[]")
_NO_USE = re.compile(
    r"\b(unlike|in contrast (to|with)|as opposed to|without( using)?|not (use|need|require|rely on)"
    r"|(be|is) (used|needed|useful) (later )?(in|for|to prove)( the proof of)?)[\s~]+(\w+\.?[\s~]*)?$",
    re.I,
)

Mentioned = Draft | Passage | str  # A string is a label.


class Mentions:
    def __init__(self, outline: Outline) -> None:
        self.outline, text = outline, "".join(outline.stream.expanded)
        self.text = _ACCENTED.sub(lambda word: with_accents(word[0]).ljust(len(word[0])), text)
        self.at: dict[int, list[Mentioned]] = defaultdict(list)
        self.passing: set[int] = set()
        self.unsure: set[int] = set()  # A typed number that fits several statements.
        self.earlier: dict[int, Sequence[Mentioned]] = {}  # "The previous lemma" in that lemma's own proof.
        self.named: dict[str, Draft] = {}
        self._of_family: dict[str | None, list[Draft]] = defaultdict(list)
        for statement in outline.statements:
            self._of_family[statement.family].append(statement)
            for label in statement.labels + statement.parts:
                self.named.setdefault(label, statement)
        for position, label in outline.references:
            self.at[position].append(label)
        self._marks: list[tuple[int, int]] = []  # What becomes a REFERENCE.
        self._find_typed()
        self._find_relative()
        for match in _BARE_LABEL.finditer(self.text):
            if match[0] in self.named:
                self._add(*match.span(), [match[0]])
        letters = list(self.text)
        for start, end in self._marks:
            letters[start:end] = REFERENCE.ljust(end - start)
        self.text = "".join(letters)
        for match in _RANGE.finditer(self.text):
            self._fill_range(match.start(), match.end())
        self._positions = sorted(self.at)
        self.passing |= {at for at in self.at if _NO_USE.search(self.text, max(at - 60, 0), at)}

    def between(self, start: int, end: int) -> list[int]:
        return self._positions[bisect_left(self._positions, start) : bisect_left(self._positions, end)]

    def statements(self, positions: list[int]) -> list[Draft]:
        """Those that are mentioned there, with each copy replaced by what it repeats."""
        named = (self.named.get(x) if isinstance(x, str) else x for at in positions for x in self.at[at])
        return list(dict.fromkeys(each.listed for each in named if isinstance(each, Draft)))

    def is_lost(self, positions: list[int]) -> bool:
        """Whether one of them is a reference to a label that the paper lacks."""
        labels = (x for at in positions for x in self.at[at] if isinstance(x, str))
        return any(label not in self.outline.labels for label in labels)

    def passages(self, position: int) -> list[Passage]:
        named = (self.outline.anchors.get(x) if isinstance(x, str) else x for x in self.at[position])
        return [each for each in named if isinstance(each, Passage)]

    def _add(self, start: int, end: int, found: Sequence[Mentioned], passing: bool = False) -> None:
        self.at[start] += found
        self._marks.append((start, end))
        if passing:
            self.passing.add(start)

    def _find_typed(self) -> None:
        numbered: dict[tuple[str | None, str], list[Draft | Passage]] = defaultdict(list)
        for rank in range(4):  # The likeliest number first.
            for each in self.outline.statements:
                if each.numbers[rank:] and each.numbers[rank] not in each.numbers[:rank]:
                    numbered[each.family, each.numbers[rank].upper()].append(each)
        for heading in self.outline.headings:
            numbered["section", heading.number].append(heading)
        for match in _TYPED.finditer(self.text):
            kind = "section" if SECTION.fullmatch(match[1]) else is_kind(match[1]) and family(match[1])
            if not kind or match[1].lower().startswith(("case", "condition")):  # Those of the proof itself.
                continue
            cited = _CITED_AFTER.match(self.text, match.end())
            foreign = cited or _CITED_BEFORE.search(self.text, max(match.start() - 80, 0), match.start())
            for number in re.finditer(_NUMBER, match[2]):
                start = match.start(2) + number.start()
                listed = match[1].endswith(("s", "ta")) or match[2][: number.start()].endswith("and ")
                if (found := numbered.get((kind, number[0]))) and (listed or not number.start()):
                    self._add(start, start + len(number[0]), found, bool(foreign))
                    self.unsure |= {start} if len(found) > 1 else set()

    def _find_relative(self) -> None:
        for match in _RELATIVE.finditer(self.text):
            group, kind = (1, match[3]) if match[1] else (5, match[4])
            word, start = match[group].lower(), match.start(group)
            ahead = word in ("following", "next", "below")
            others: Sequence[Draft | Passage] = []
            if ahead and kind in ("section", "subsection", "chapter"):
                others = [each for each in self.outline.headings if each.name == kind]
            elif family(kind) in _SPOKEN_OF and not match[0].endswith("last claim"):
                others = self._of_family[family(kind)]
            count = {"two": 2, "three": 3}.get(match[2], 1)
            index = started(others, start - 1)
            if found := others[index : index + count] if ahead else others[max(index - count, 0) : index]:
                passing = word == "this" or (ahead and isinstance(found[0], Draft))
                self._add(start, match.end(2 if match[2] else group), found, passing)
                if not (ahead or passing):
                    self.earlier[start] = others[max(index - count - 1, 0) : index - 1]

    def _fill_range(self, start: int, end: int) -> None:
        for one, other in zip(self.passages(start), self.passages(end), strict=False):
            alike = (each for each in self.outline.headings if each.level == one.level)
            self.at[start] += [each for each in alike if one.start < each.start < other.start]
        first, last = self.statements([start]), self.statements([end])
        if first and last and not {*first[0].parts} & {*self.at[start]}:
            between = self._of_family[first[0].family]
            self.at[start] += [each for each in between if first[0].start < each.start < last[0].start]
