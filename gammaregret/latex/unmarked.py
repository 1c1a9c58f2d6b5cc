"""Statements and proofs that no known environment marks."""

from bisect import bisect_left

from . import wording
from .outline import Outline, Passage
from .vocabulary import asserts, family

NEAR = 300  # How far its proof may be from an environment that we do not know.


def list_unknown_environments(outline: Outline) -> None:
    """One that has a label is a statement if a proof follows it, or names it."""
    text = "".join(outline.stream.expanded)
    starts = sorted([*(x.start for x in outline.proofs), *(x.end() for x in wording.RUN_IN.finditer(text))])
    others = [x.start for x in outline.statements + outline.unknown] + [x.start for x in outline.headings]
    titled = outline.proofs + [x for x in outline.headings if wording.says_proof(text, x)]
    titles = ((x.start, wording.title_end(text, x.start)) for x in titled)
    subjects = {at for start, end in titles for at in wording.subjects_of_title(text, start, end)}
    named = {label for at, label in outline.references if at in subjects}
    for each in outline.unknown:
        proof = starts[bisect_left(starts, each.start) :][:1]
        near = proof and proof[0] - each.end < NEAR and not any(each.end <= at < proof[0] for at in others)
        if near or named & {*each.labels}:
            each.family, each.asserts = family(each.kind), asserts(each.kind)
            outline.statements.append(each)
            cause = (
                f"the environment {each.kind} is unknown, and is listed because it has a label and a proof"
            )
            outline.stream.note(cause, each.place)
    outline.statements.sort(key=lambda each: each.start)


def add_run_in_proofs(outline: Outline, text: str) -> None:
    """Those that open with a bold "Proof", unless that is the title of a proof or a heading."""
    known = sorted(outline.proofs + outline.headings, key=lambda each: each.start)
    for position in (match.end() for match in wording.RUN_IN.finditer(text)):
        index = bisect_left(known, position, key=lambda each: each.start)
        start = known[index - 1].start if index else -wording.LONGEST_TITLE
        if position - start >= wording.LONGEST_TITLE or (
            position >= wording.title_end(text, start) and wording.plain(text[start:position])
        ):
            outline.proofs.append(Passage(position, outline.stream.place_at(position)))
    outline.proofs.sort(key=lambda each: each.start)
