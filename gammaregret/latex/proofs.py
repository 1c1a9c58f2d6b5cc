"""Where the proofs of each statement are, and what they use.

A first sweep ties the proofs that can be tied from their own titles and places. Pointers, and headings that
describe a result in words, then give whole sections to the results that have no such proof in them. A second
sweep starts from that.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from . import wording
from .mentions import Mentions
from .outline import PARAGRAPH, Draft, Outline, Passage
from .pointers import Pointer, Pointers
from .restatements import find_restatements
from .source import Place
from .sweep import Sweep, described

_ADVICE = "name its result with \\ref in its title"


def find_proofs(outline: Outline) -> dict[Draft, tuple[list[Place], list[str]]]:
    """For each statement but the copies, the places of its proofs and the labels of what they use."""
    _list_unknown(outline)
    mentions = Mentions(outline)
    _complete(outline, mentions.text)
    find_restatements(mentions)
    first = Sweep(mentions, {}, ())
    pointers = Pointers(mentions, first.ties)
    pointed, shared = _follow(pointers, first)
    doubts = [*pointers.doubts, *_headings_in_words(first, pointed)]
    sweep = Sweep(
        mentions, pointed, first.named | {each.result for each in pointers.found if not each.promise}
    )
    statements = [each for each in outline.statements if not each.original]
    uses, stream = sweep.citations.uses(statements), outline.stream
    for position, choices in sorted(doubts + sweep.doubts, key=lambda doubt: doubt[0]):
        names = " or of ".join(each.name for each in choices[:3])
        doubt = (
            f"may be that of {names}, and is tied to {choices[0].name}"
            if names
            else "is tied to no statement"
        )
        stream.note(f"this proof {doubt}; {_ADVICE}", stream.place_at(position))
    for pointer in shared:
        stream.note(
            f"the proof of {pointer.result.name} is said to be in {pointer.target.place}, among others, and "
            "it is not clear which part is meant; give that part a title with \\ref",
            stream.place_at(pointer.position),
        )
    no_proof = pointers.mere | {each.target for each in shared if not uses[each.result] and not each.promise}
    found = {}
    for each in statements:
        passages = [
            x for result in (each, *each.versions) for x in sweep.places.get(result.original or result, [])
        ]
        places = [
            x.place for x in passages if x not in no_proof or (x.is_heading and each in first.ties.get(x, []))
        ]
        if passages and not places and {*passages} <= pointers.mere:
            stream.note(f"this points to a proof of {each.name} that was not found", passages[0].place)
        found[each] = list(dict.fromkeys(places)), uses[each]
    return found


def _list_unknown(outline: Outline) -> None:
    """An environment that we do not know is a statement if it has a label and a proof."""
    text, starts = "".join(outline.stream.expanded), [each.start for each in outline.proofs]
    for each in outline.unknown:
        following = starts[bisect_left(starts, each.start) :][:1]
        if following and len(text[each.end : following[0]].strip()) < 20:
            outline.statements.append(each)
            outline.stream.note(
                f"the environment {each.kind} is unknown, and is listed because it has a label and a proof",
                each.place,
            )
    outline.statements.sort(key=lambda each: each.start)


def _complete(outline: Outline, text: str) -> None:
    """Adds the proofs that open with a bold "Proof", and the ends of the headings' sections."""
    known = sorted(outline.proofs + outline.headings, key=lambda each: each.start)
    for position in (match.end() for match in wording.RUN_IN.finditer(text)):
        index = bisect_left(known, position, key=lambda each: each.start)
        start = known[index - 1].start if index else -wording.LONGEST_TITLE
        is_title = position - start < wording.LONGEST_TITLE and (
            position < wording.title_end(text, start) or not wording.plain(text[start:position])
        )
        if not is_title:
            outline.proofs.append(Passage(position, outline.stream.place_at(position)))
    outline.proofs.sort(key=lambda each: each.start)
    for proof in outline.proofs:
        proof.end = proof.end or len(text)
    unclosed: list[Passage] = []
    for heading in outline.headings:
        level = heading.level or 0
        step = level >= PARAGRAPH and wording.STEP.match(text, heading.start)
        while unclosed and not step and (unclosed[-1].level or 0) >= level:
            unclosed.pop().end = heading.start
        heading.end = len(text)
        unclosed.append(heading)


def _follow(pointers: Pointers, first: Sweep) -> tuple[dict[Passage, list[Draft]], list[Pointer]]:
    """The results that each target is given, and the pointers that must share theirs."""
    proofs: dict[Draft, list[Passage]] = {}
    for passage, results in first.ties.items():
        title = first.text[passage.start : wording.title_end(first.text, passage.start)]
        if passage not in pointers.mere and (
            passage.is_heading or not wording.SKETCH.search(passage.name + title)
        ):
            for result in results:
                proofs.setdefault(result, []).append(passage)
    followed: list[Pointer] = []
    for each in sorted(pointers.found, key=lambda each: (each.promise, each.target.end - each.target.start)):
        own, target = proofs.setdefault(each.result, []), each.target
        if not any(each.promise or (x.start < target.end and target.start < x.end) for x in own):
            own.append(target)
            followed.append(each)
    pointed: dict[Passage, list[Draft]] = {}
    for each in followed:
        pointed.setdefault(each.target, []).append(each.result)
    return pointed, [
        each
        for each in followed
        if len(pointed[each.target]) > 1
        or any(not each.target.holds(x) for x in _proved_in(each.target, first) if x is not each.result)
    ]


def _proved_in(section: Passage, sweep: Sweep) -> list[Draft]:
    return [result for passage, results in sweep.ties.items() if section.holds(passage) for result in results]


def _headings_in_words(
    first: Sweep, pointed: dict[Passage, list[Draft]]
) -> Iterator[tuple[int, list[Draft]]]:
    """Gives each heading such as "Proof of the main theorem" its result, and yields the doubts."""
    outline, text = first.outline, first.text
    for heading in outline.headings:
        title = text[heading.start : wording.title_end(text, heading.start)]
        if heading in first.ties or heading in pointed or (heading.level or 0) >= PARAGRAPH:
            continue
        if not heading.name or not re.search(r"\bproof (of|for) (?!concept)", wording.plain(title)):
            continue
        inside = _proved_in(heading, first) + [x for to in pointed if heading.holds(to) for x in pointed[to]]
        fits = _by_label(heading, outline) or described(title, heading.start, outline.statements)
        if proved := [each for each in fits if each in inside]:
            pointed[heading] = proved[:1] * (len(proved) == 1)
        elif fits:
            fits = [each for each in fits if each not in first.places] or fits
            pointed[heading] = fits[:1]
            yield from [(heading.start, fits)] * (len(fits) > 1)
        elif all(map(heading.holds, inside)):
            yield heading.start, []


def _by_label(heading: Passage, outline: Outline) -> list[Draft]:
    """A section `app:proof-regret` proves `thm:regret`."""

    def stem(label: str) -> str:
        return re.sub(r"proof(\W?of)?|thm|theorem|lem(ma)?|[\W_]", "", label.lower().split(":", 1)[-1])

    stems = {stem(label) for label, anchor in outline.anchors.items() if anchor is heading} - {""}
    return [x for x in outline.statements if x.asserts and not x.original and stems & {*map(stem, x.labels)}]
