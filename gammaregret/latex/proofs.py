"""Where the proofs of each statement are, and what they use.

A first sweep ties the proofs that can be tied from their own titles and places. Pointers, and headings that
describe a result in words, then give whole sections to the results that have no such proof in them. A second
sweep starts from that.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from . import wording
from .mentions import Mentions
from .outline import PARAGRAPH, REFERENCE, Draft, Outline, Passage
from .pointers import FIRM, Pointer, Pointers
from .restatements import find_restatements
from .sweep import Doubt, Sweep
from .unmarked import add_copies, add_run_in_proofs, list_unknown_environments


def find_proofs(outline: Outline) -> dict[Draft, tuple[tuple[Passage, ...], tuple[str, ...]]]:
    """For each statement but the copies, its proofs and the labels of what they use."""
    if outline.unknown:
        list_unknown_environments(outline)
    mentions = Mentions(outline)
    add_run_in_proofs(outline, mentions.text)
    _find_ends(outline, mentions.text)
    find_restatements(mentions)
    add_copies(mentions)
    first = Sweep(mentions, {}, ())
    pointers = Pointers(mentions, first.ties)
    followed, pointed = _unanswered(pointers, first), defaultdict(list)
    for pointer in followed:
        pointed[pointer.target].append(pointer.result)
    shared = [each for each in followed if len(pointed[each.target]) > 1 or _proves_others(each, first)]
    doubts = [(each.position, list(each.choices)) for each in followed if each.choices]
    doubts += _headings_in_words(first, pointed)
    sweep = Sweep(mentions, pointed, first.named | {x.result for x in pointers.found if x.rank == FIRM})
    _note(outline, doubts + sweep.doubts, shared)

    uses = sweep.citations.uses([each for each in outline.statements if not each.original])
    empty = {(each.result, each.target) for each in shared if not uses[each.result]}
    found = {}
    for each in uses:
        passages = [x for result in (each, *each.versions) for x in sweep.places.get(result, [])]
        proofs = [x for x in passages if x not in pointers.mere and (each, x) not in empty]
        if passages and {*passages} <= pointers.mere:
            remark = f"this points to a proof of {each.name} that was not found"
            outline.stream.note(remark, passages[0].place)
        found[each] = tuple(dict.fromkeys(proofs)), tuple(uses[each])
    return found


def _note(outline: Outline, doubts: list[Doubt], shared: list[Pointer]) -> None:
    remarks = []
    for position, choices in doubts:
        names = " or of ".join(each.name for each in choices[:3])
        doubt = f"may be that of {names}, and is tied to {choices[0].name}" if names else ""
        advice = "name its result with \\ref in its title"
        remarks.append((position, f"this proof {doubt or 'is tied to no statement'}; {advice}"))
    for each in shared:
        doubt = f"the proof of {each.result.name} is said to be in {each.target.place}, among others"
        remarks.append((each.position, f"{doubt}, and it is not clear which part is meant; give it a title"))
    for position, remark in sorted(remarks):
        outline.stream.note(remark, outline.stream.place_at(position))


def _find_ends(outline: Outline, text: str) -> None:
    """Those of the titles and the sections. A proof with no end of its own gets one in the sweep."""
    for each in outline.proofs + outline.headings:
        each.end = each.end or len(text)
        if each.name or not each.is_heading:
            each.title = text[each.start : wording.title_end(text, each.start)]
    unclosed: list[Passage] = []
    for heading in outline.headings:
        step = heading.level >= PARAGRAPH and wording.STEP.match(heading.title)
        while unclosed and not step and unclosed[-1].level >= heading.level:
            unclosed.pop().end = heading.start
        unclosed.append(heading)


def _unanswered(pointers: Pointers, first: Sweep) -> list[Pointer]:
    """Those whose target holds no proof of their result that is known already."""
    proofs: dict[Draft, list[Passage]] = defaultdict(list)
    for passage, results in first.ties.items():
        sketch = not passage.is_heading and wording.SKETCH.search(passage.name + passage.title)
        for result in results if passage not in pointers.mere and not sketch else []:
            proofs[result].append(passage)
    followed = []
    for each in sorted(pointers.found, key=lambda each: (each.rank, each.target.end - each.target.start)):
        if not any(each.rank or x.holds(each.target) or each.target.holds(x) for x in proofs[each.result]):
            proofs[each.result].append(each.target)
            followed.append(each)
    return followed


def _proved_in(section: Passage, sweep: Sweep) -> list[Draft]:
    return [result for passage, results in sweep.ties.items() if section.holds(passage) for result in results]


def _proves_others(pointer: Pointer, sweep: Sweep) -> bool:
    """Whether its target has proofs of results that are stated elsewhere."""
    proved = _proved_in(pointer.target, sweep)
    return any(x is not pointer.result and not pointer.target.holds(x) for x in proved)


def _headings_in_words(first: Sweep, pointed: dict[Passage, list[Draft]]) -> Iterator[Doubt]:
    """Gives each heading such as "Proof of the main theorem" its result, and yields the doubts."""
    outline = first.outline
    for heading in outline.headings:
        title, level = heading.title, heading.level
        announces = wording.PROOF_OF.search(wording.plain(title))
        if heading in first.ties or heading in pointed or not announces:
            continue
        inside = _proved_in(heading, first) + [x for to in pointed if heading.holds(to) for x in pointed[to]]
        in_words = REFERENCE not in title and level < PARAGRAPH
        fits = _by_label(heading, outline)
        fits = fits or wording.described(title, heading.start, outline.statements) * in_words
        if proved := [each for each in fits if each in inside]:
            pointed[heading] = proved * (len(proved) == 1)
        elif fits:
            fits = [each for each in fits if each not in first.places] or fits
            pointed[heading] = fits[:1]
            if len(fits) > 1 or re.search(r"[\s~]\d", title):  # A number that no result has.
                yield heading.start, fits
        elif all(map(heading.holds, inside)) and (level < PARAGRAPH or REFERENCE in title):
            over = [x for x in outline.headings if x is not heading and x.holds(heading)]
            since = over[-1].start if over else 0
            stated = [x for x in outline.statements if since <= x.start < heading.start and x.asserts]
            last = [x.listed for x in stated[-1:] if level > 1 and in_words]
            pointed[heading] = [x for x in last if x not in first.places]
            if pointed[heading] or not (in_words and any(map(first.ties.get, over))):  # Else a part of that.
                yield heading.start, pointed[heading]


def _by_label(heading: Passage, outline: Outline) -> list[Draft]:
    """A section `app:proof-regret` proves `thm:regret`."""
    stems = {_stem(label) for label, anchor in outline.anchors.items() if anchor is heading} - {""}
    return [x for x in outline.statements if x.asserts and not x.original and stems & {*map(_stem, x.labels)}]


@lru_cache(maxsize=10_000)
def _stem(label: str) -> str:
    return re.sub(r"proof(\W?of)?|thm|theorem|lem(ma)?|[\W_]", "", label.lower().split(":", 1)[-1])
