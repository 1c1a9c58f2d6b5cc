"""Sentences that say where a proof is, such as "See Appendix B" or "We prove Theorem 1 in Section 4".

One that names no result speaks of the statement or proof that it stands in, else of the result before it, or
of the one after it if it says "the following". "We now prove Theorem 1" points to the text that follows,
"This completes the proof" to the text before it, and "This follows from Lemma 2" to itself.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from . import wording
from .mentions import Mentions
from .outline import PARAGRAPH, START, Draft, Passage, started
from .vocabulary import PROOF, family

SHORT = 200  # A proof of no more characters may be a pointer and nothing else.
NEAR = 1000  # How far from its result a pointer may stand if it does not name it.
FIRM, PROMISE, HINT = range(3)  # The last two count only if the result has no other proof.

_STOP = re.compile(r"[.!?][)}]?\s+(?=[A-Z\\А-Я])|\n[ \t]*\n")
_VERBS = r"(?i:prov(?:e[sdn]?|ing)|beweis(?:en|t)|bewiesen|(?:démontr|prouv)(?:ons|ée?s?))"
_PROVES = re.compile(
    rf"(?<![A-Za-z\\])(?=\w)(?:(?:{PROOF}(?!\s+(?:technique|strateg))|{_VERBS})(?![A-Za-z])"
    r"|(?<=[ \n]is )(?:shown|established)\b|details(?=[.)])|establish(?:es)?(?=[\s~]+\w*[\s~]*\0)"
    r"|(?P<elided>and|that of)(?=[\s~]+\w*[\s~]*\0\s*in\b))"
)
_LISTED = re.compile(r"(?:[\s~,–-]|and\b|to\b)+(?:\w+\.?[\s~]*)?\0(?![\s~]*(?:is|has|\w{3,}s)\b)")
_CLAUSE = re.compile(r";|\s(and|but|while|whereas)\b|,\s+(in\s+)?\S*\s*$")
_GOES_ON = re.compile(r"(and|but|;)\s+(is|are|can|in full|given|\w+ed|(\w+ ){0,3}(it|details|rest))\b")
_DEDUCES = re.compile(
    r"follows (?:\w+ly )?(?:from|by)\b|is an? (?:\w+ )?(?:consequence|corollary) of\b"
    r"|(?:obtain|get|have|yield|give|impl[yi]e?)s? the (?=\0|following)"
)
_THE_RESULT = re.compile(r"\s*(This|It|The (proof|result|theorem|lemma|prop\w+|corollary))\s+(\w+\s+)?")
_PASSIVE = re.compile(
    r"(?:\0(?:[\s~,]|and|\w+(?=[\s~]*\0))*+)++(?:\w+)?[\s,(]*"
    r"(?:(?:which|whose|that|is|are|will|be|then|formally|full|complete)\s+)*(?:wird[^.]{0,30})?$"
)
_COMPARED = re.compile(
    r"(?i)\b(similar(ly)? to|as in|same|unlike|like|than"
    r"|(following|in|from|\w*use|adapt|extend|modify) (the|this))\s+(\w+\s+)?$"
)
_NO_PLACE = re.compile(
    r"\b(of|from|(?<=[Ii]n )[Pp]ages?|(as|defined|introduced|described|discussed|developed|stated|used) in)"
    r"[\s~]+(\w+\.?[\s~]*)?$"
)
_ELSEWHERE = re.compile(r"appendi|supplement|later|below|section|\\cite", re.I)
_ANNOUNCES = re.compile(r"(?:[\s,~\0]++\w*+){0,9}")  # From the place to the word "proof", if it comes first.
_CLOSES = re.compile(r"\b(?:complet|finish|conclud|end)(?:e|e?s|ing)? (?:the|our) proof\b", re.I)
_IT = re.compile(r"\s+(this|it|the (\w+ )?(theorem|lemma|prop\w+|corollary|result|claim|bound))\b")
_THIS = re.compile(r"\s*(This|It|The)( \w+)? is $")
_HERE = re.compile(r"\bthis (\w*section|appendix|chapter)\b", re.I)
_MORE = re.compile(r"\b(rest|remain|complet|full|detail|continu)", re.I)
_WE = re.compile(r"\b(we|us|to|now)\b", re.I)
_AHEAD = re.compile(r"\b(following|next|now state|below)\b", re.I)


@dataclass(frozen=True)
class Pointer:
    result: Draft
    target: Passage
    position: int
    rank: int = FIRM
    choices: Sequence[Draft] = ()  # The results that it may speak of, if that is in doubt.


class Pointers:
    def __init__(self, mentions: Mentions, ties: Mapping[Passage, list[Draft]]) -> None:
        self.mentions, self.ties = mentions, ties
        self.text, self.outline = mentions.text, mentions.outline
        self.mere: set[Passage] = set()  # The proofs that only point elsewhere.
        proofs = [each for each in ties if not each.is_heading]
        self._blocks: list[Draft | Passage] = sorted([*self.outline.statements, *proofs], key=START)
        edges = [edge for each in self._blocks for edge in (each.start, each.end)]
        edges += [at for each in self.outline.headings for at in (each.start, each.start + len(each.title))]
        self._stops = sorted({0, len(self.text), *edges, *(stop.end() for stop in _STOP.finditer(self.text))})
        self.found = [each for proof in proofs for each in self._of_proof(proof)]
        self.found += [*self._after_restatements(), *self._analyses()]
        for start, end in sorted({self._sentence(match.start()) for match in _PROVES.finditer(self.text)}):
            self.found += [*self._of_sentence(start, end)]
        self.found += [each for match in _DEDUCES.finditer(self.text) for each in self._deduction(match)]
        for match in _CLOSES.finditer(self.text):
            self._close(match)

    def _sentence(self, position: int) -> tuple[int, int]:
        index = bisect_right(self._stops, position)
        return self._stops[index - 1], self._stops[index]

    def _section(self, position: int) -> tuple[int, int]:
        """From the last heading to the next."""
        headings = self.outline.headings
        index = started(headings, position)
        end = headings[index].start if index < len(headings) else len(self.text)
        return headings[index - 1].start if index else 0, end

    def _prose(self, start: int, end: int, level: float = PARAGRAPH) -> Passage:
        return Passage(start, self.outline.stream.place_at(start), end, level)

    def _places(self, start: int, end: int) -> list[int]:
        found = (at for at in self.mentions.between(start, end) if self.mentions.passages(at))
        found = (at for at in found if at not in self.mentions.passing)
        return [at for at in found if not _NO_PLACE.search(self.text, max(start, at - 40), at)]

    def _of_proof(self, proof: Passage) -> Iterator[Pointer]:
        """A short proof needs no word for "proof" to be a pointer."""
        start, results = wording.title_end(self.text, proof.start, "["), self.ties[proof]
        body, inside = self.text[start : proof.end], self.mentions.between(start, proof.end)
        places = self._places(start, proof.end)
        if len(body.strip()) <= SHORT and {*self.mentions.statements(inside)} <= {*results}:
            lost = self.mentions.is_lost(inside) or re.search(r"(?i)\b(appendi|supplement)", body)
            if places or (lost and wording.DEFERS.search(body)):
                self.mere.add(proof)
        for at in places:
            said = self.text[max(start, self._sentence(at)[0]) : at]
            defers = re.search(r"(?i)\b(details|rest|deferred|postponed|see)\b", said)
            for to in self.mentions.passages(at):
                if proof in self.mere or (defers and to.start > at):
                    yield from (Pointer(each, to, at) for each in results)

    def _of_sentence(self, start: int, end: int) -> Iterator[Pointer]:
        text, places = self.text, self._places(start, end)
        verbs: list[re.Match[str]] = []
        for verb in _PROVES.finditer(text, start, end):
            pointed = verbs and any(verbs[-1].start() < at < verb.start() for at in places)
            if (pointed or not verb["elided"]) and not _COMPARED.search(text, start, verb.start()):
                verbs.append(verb)
        free = places
        for verb, stop in zip(verbs, [*(each.start() for each in verbs[1:]), end], strict=False):
            named = [at for at in self._subjects(start, verb, end) if at not in places]
            results = self.mentions.statements(named)
            choices = [] if named else self._implied(start, verb, end)
            if not places:
                yield from self._promise(results, start, verb.start(), end, PROMISE)
                if len(choices) == 1 and _HERE.search(text, start, end):
                    yield from self._promise(choices, start, verb.start(), end, HINT)
            own = self._places_of(verb.start(), max([verb.end(), *named]), [at for at in free if at < stop])
            free = [at for at in free if at not in own]
            targets = [(at, to) for at in own for to in self.mentions.passages(at)]
            paired = "respectively" in text[start:end] and len(targets) == len(results)
            rank = PROMISE if verb[0] in ("details", "shown", "established") else FIRM
            doubted = choices if len(choices) > 1 or verb[0] == "details" else ()
            for index, (at, to) in enumerate(targets):
                yield from (Pointer(each, to, at) for each in ([results[index]] if paired else results))
                if choices and to.end > choices[0].start:
                    yield Pointer(choices[0], to, at, rank, doubted)

    def _subjects(self, start: int, verb: re.Match[str], end: int) -> list[int]:
        if named := wording.subjects_of_sentence(self.text, verb.end(), end):
            return named
        if self.text.endswith("and ", start, verb.start()):  # "Lemma 1 is stated here and proved there".
            return wording.subjects_of_sentence(self.text, start, end)
        passive = _PASSIVE.search(self.text, max(start, verb.start() - 150), verb.start())
        return self.mentions.between(*passive.span()) if passive else []

    def _places_of(self, verb: int, subject_end: int, places: list[int]) -> list[int]:
        """A word for "proof" takes one list of places: the next, unless that is in another clause."""
        text, lists = self.text, [places[:1]]
        for at, following in pairwise(places):
            gap = text[at + 1 : following]
            listed = (match := _LISTED.match(text, at + 1)) and match.end() == following + 1
            if at > verb and re.match(r"[\s~,)]*(is|are|can|will)\b", gap):  # The last was in an aside.
                lists[-1] = [following]
            elif listed or (at > verb and _GOES_ON.search(gap)):
                lists[-1].append(following)
            else:
                lists.append([following])
        earlier = [x for x in lists if x and x[0] < verb and _ANNOUNCES.fullmatch(text, x[-1], verb)]
        later = [x for x in lists if x and x[0] > verb]
        if later and not (earlier and _CLAUSE.search(text, subject_end, later[0][0])):
            return later[0]
        return earlier[-1] if earlier else []

    def _deduction(self, words: re.Match[str]) -> Iterator[Pointer]:
        """The sentence is the proof, also one such as "By Lemma 1, we obtain the following theorem"."""
        text, at, (start, end) = self.text, words.start(), self._sentence(words.start())
        statements, index = self.outline.statements, started(self.outline.statements, at)
        if words[0].endswith("the "):
            results = [x.listed for x in statements[index : index + 1] if not text[end : x.start].strip()]
        elif _THE_RESULT.fullmatch(text, start, at) and " that " not in text[at:end]:
            results = [x.listed for x in statements[:index][-1:] if not text[x.end : start].strip()]
        else:
            results = self.mentions.statements(wording.subjects_of_sentence(text, start, at))
        mentioned = self.mentions.between(start, end)
        tools = [each for each in mentioned if wording.is_tool(text, each)]
        if not self._around(at) and any(x.asserts for x in {*self.mentions.statements(tools)} - {*results}):
            sentence = self._prose(min(at, mentioned[0]), end, PARAGRAPH + 2)
            yield from (Pointer(each, sentence, at, HINT) for each in results if each.asserts)

    def _analyses(self) -> Iterator[Pointer]:
        """A heading such as "Analysis of Theorem 1" promises a proof."""
        for each in self.outline.headings:
            if re.search(r"(?i)analysis|derivation", each.title) and not self.ties.get(each):
                named = wording.subjects_of_title(self.text, each.start, each.start + len(each.title))
                results = self.mentions.statements(named)
                yield from (Pointer(x, each, each.start, PROMISE) for x in results if x.asserts)

    def _after_restatements(self) -> Iterator[Pointer]:
        """Under a heading such as "Proofs", a restated result may be followed by a proof in prose."""
        copies = [each for each in self.outline.statements if each.original]
        titles = {each.start + len(each.title): each for each in self.outline.headings}
        sections: dict[Draft, Passage] = {}  # Those whose heading is the copy.
        for copy, later in zip_longest(copies, copies[1:]):
            at, end = copy.end, min(self._section(copy.end)[1], later.start if later else len(self.text))
            if at in titles:
                sections[copy.listed] = titles[at]
            if self._is_under_proofs(at) and self.text[at:end].strip() and not self._around(at):
                if (own := sections.get(copy.listed)) and own.holds(copy):
                    yield Pointer(copy.listed, own, at)
                elif not any(results and each.holds(copy) for each, results in self.ties.items()):
                    yield Pointer(copy.listed, self._prose(at + 1, end), at)  # Else a proof only recalls it.

    def _is_under_proofs(self, position: int) -> bool:
        over = (each for each in self.outline.headings if each.start < position < each.end)
        return any(wording.SAYS_PROOF.search(each.title) for each in over)

    def _promise(self, results: list[Draft], start: int, verb: int, end: int, rank: int) -> Iterator[Pointer]:
        sentence, headings, (first, last) = self.text[start:end], self.outline.headings, self._section(start)
        here = _HERE.search(sentence)
        if not here and (_ELSEWHERE.search(sentence) or not _WE.search(self.text, start, verb)):
            return
        if self._around(start) or _CLOSES.search(sentence) or re.search(r"\b(not|omit\w*)\b", sentence):
            return
        for result in (each for each in results if each.end <= start):
            target = self._prose(verb, last)
            if first and (here or start - first < SHORT):
                target = headings[started(headings, start) - 1]
                if here and target.holds(result):  # The rest of the section.
                    target = self._prose(verb, target.end, target.level + 0.5)
            yield Pointer(result, target, verb, rank)

    def _close(self, words: re.Match[str]) -> None:
        """A proof in prose starts at its result or, if that is elsewhere, with its section."""
        at, end = words.start(), self._sentence(words.start())[1]
        if self._around(at):
            return
        known = self._known()
        named = self.mentions.statements(wording.subjects_of_sentence(self.text, words.end(), end))
        if not named and (any(x.start <= at < x.end for x, _ in known) or self._is_under_proofs(at)):
            return
        proved = {result for passage, results in known if passage not in self.mere for result in results}
        headings = [each for each in self.outline.headings if each.start < at]
        results = [x for x in self.outline.statements if x.end < at and x.asserts]
        near = results[-1:] if results and (not headings or headings[-1].start < results[-1].start) else []
        theorems = [x for x in results[::-1] if x.family == "theorem"]
        choices = [x for x in named or near + theorems if x.listed not in proved and x.end < at]
        if not choices or (near and not named and choices[0] not in near):
            return
        start = max([choices[0].end, *(each.start for each in headings if each.level <= 1)]) + 1
        level = min([PARAGRAPH, *(each.level for each in headings if each.start > start)]) - 0.5
        doubted = () if named or near else choices
        self.found.append(Pointer(choices[0].listed, self._prose(start, end, level), at, PROMISE, doubted))

    def _known(self) -> list[tuple[Passage, list[Draft]]]:
        """The proofs that are tied, and those that the pointers so far lead to."""
        return [*self.ties.items(), *((x.target, [x.result]) for x in self.found if x.rank != HINT)]

    def _around(self, position: int) -> Draft | Passage | None:
        """The innermost statement or proof that holds the position."""
        index = started(self._blocks, position)
        return next((x for x in reversed(self._blocks[max(index - 20, 0) : index]) if x.end > position), None)

    def _implied(self, start: int, word: re.Match[str], end: int) -> list[Draft]:
        """What a pointer that names no result may speak of, the likeliest first."""
        verb, spelled = word.start(), word[0].lower()
        if spelled in ("proofs", "proving", "prove", "proves") and not _IT.match(self.text, word.end()):
            return []
        if spelled in ("shown", "established") and not _THIS.match(self.text, start, verb):
            return []
        if main := re.compile(r"(?:\s+\w+){1,2}\s+(main\s+\w+)").match(self.text, word.end()):
            return wording.described(f"of {main[1]}", len(self.text), self.outline.statements)
        block, index = self._around(start), started(self._blocks, start)
        if block and (isinstance(block, Passage) or block.asserts):
            return self._results_of(block)
        text, (first, last) = self.text, self._section(start)
        first, last = max(first, start - NEAR), min(last, end + NEAR // 2)
        near = [x for x in self._blocks[max(index - 5, 0) : index + 2] if self._results_of(x)]
        before = [x for x in near if x.start <= start and first <= x.end]
        after = [x for x in near if start < x.start <= last]
        if not (before or after):  # It may go on with the proof that another pointer led to.
            known = self._known() if _MORE.search(text, start, end) else []
            around = {each.start: results for each, results in known if each.start <= start < each.end}
            return around[max(around)] if around else []
        if kind := family(" ".join(text[verb:end].split()[:4])):  # As in "The proof of the theorem".
            before = [x for x in before if kind == self._results_of(x)[0].family] or before
        if not before or not after:
            return self._results_of(before[-1] if before else after[0])
        lead = text[before[-1].end : end].strip()
        paragraph = re.split(r"\n[ \t]*\n", lead)[-1]
        earlier, later = self._results_of(before[-1]), self._results_of(after[0])
        if _AHEAD.search(paragraph[: len(paragraph) - len(text[verb:end].rstrip())]):
            return later
        if paragraph != lead or "whose" in text[start:verb]:
            return later + earlier
        return earlier

    def _results_of(self, block: Draft | Passage) -> list[Draft]:
        if isinstance(block, Passage):
            return self.ties[block]
        return [block.listed] if block.asserts else []
