"""Statements, copies and proofs that no known environment marks."""

from bisect import bisect_left

from . import wording
from .mentions import Mentions
from .outline import PARAGRAPH, START, Outline, Passage, started
from .vocabulary import asserts, family

NEAR = 300  # How far its proof may be from an environment that we do not know.


def list_unknown_environments(outline: Outline) -> None:
    """One that has a label is a statement if a proof follows it, or names it."""
    text = "".join(outline.stream.expanded)
    starts = sorted([*(x.start for x in outline.proofs), *(x.end() for x in wording.RUN_IN.finditer(text))])
    others = [x.start for x in outline.statements + outline.unknown] + [x.start for x in outline.headings]
    titles = [(x.start, wording.title_end(text, x.start)) for x in outline.proofs]
    headings = ((x.start, wording.title_end(text, x.start)) for x in outline.headings)
    titles += [span for span in headings if wording.SAYS_PROOF.search(text, *span)]
    subjects = {at for start, end in titles for at in wording.subjects_of_title(text, start, end)}
    named = {label for at, label in outline.references if at in subjects}
    for each in outline.unknown:
        proof = starts[bisect_left(starts, each.start) :][:1]
        near = proof and proof[0] - each.end < NEAR and not any(each.end <= at < proof[0] for at in others)
        if near or named & {*each.labels}:
            each.family, each.asserts = family(each.kind), asserts(each.kind)
            outline.statements.append(each)
            cause = "is unknown, and is listed because it has a label and a proof"
            outline.stream.note(f"the environment {each.kind} {cause}", each.place)
    outline.statements.sort(key=START)


def add_run_in_proofs(outline: Outline, text: str) -> None:
    """Those that open with a bold "Proof", unless that is the title of a proof or a heading."""
    known = sorted(outline.proofs + outline.headings, key=START)
    for position in (match.end() for match in wording.RUN_IN.finditer(text)):
        index = started(known, position - 1)
        start = known[index - 1].start if index else -wording.LONGEST_TITLE
        if position - start >= wording.LONGEST_TITLE or (
            position >= wording.title_end(text, start) and wording.plain(text[start:position])
        ):
            outline.proofs.append(Passage(position, outline.stream.place_at(position)))
    outline.proofs.sort(key=START)


def add_copies(mentions: Mentions) -> None:
    """A bold "Lemma 1" that opens a paragraph, or a heading that is only that, states the lemma again."""
    outline, text = mentions.outline, mentions.text
    named = [(match.end(), [match.end()]) for match in wording.BOLD_COPY.finditer(text)]
    for each in outline.headings:
        if each.level < PARAGRAPH and not wording.SAYS_PROOF.search(each.title):
            end = each.start + len(each.title)
            named.append((end, wording.subjects_of_sentence(text, each.start, end)))
    outline.statements += [x.repeated_at(at) for at, found in named for x in mentions.statements(found)[:1]]
    outline.statements.sort(key=START)
