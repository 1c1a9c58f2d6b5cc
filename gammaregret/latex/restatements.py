"""Statements that repeat another. A copy is not listed: its labels and its proofs go to the original.

A copy names the original in its title. Or it is of the same kind, and has the original's label, number or
text, or a like text and a label such as `thm:main-app`. One that has a label of its own is no copy for its
text alone if the first has a proof. A "formal version" is a result of its own, on which the informal one
rests.
"""

import re
from difflib import SequenceMatcher

from . import wording
from .mentions import Mentions
from .outline import Draft, started
from .source import end_of
from .vocabulary import is_kind

LONG = 40  # Two shorter texts may be alike by chance.
_AGAIN = re.compile(r"app(endi?x)?(?![a-z])|restate(d|ment)?|supp\w*|again|repeat(ed)?|copy")
_TYPED_TITLE = re.compile(r"\s*(?:\\[a-z]+\s*\{|\{\\[a-z]+\s*)?[\[(][^\])$]{1,100}[\])]")
_WHERE = {"in", "from", "paper", "text", "body", "article"}  # As in "Lemma 1 of the main text".


def find_restatements(mentions: Mentions) -> None:
    outline = mentions.outline
    first: dict[tuple[str | None, str, str], Draft] = {}
    for statement in [each for each in outline.statements if not each.original]:
        keys = [("label", label) for label in statement.labels]
        keys += [("stem", _stem(label)) for label in statement.labels]
        keys += [("number", number) for number in statement.numbers if len(statement.numbers) == 1]
        keys += [("text", text)] if len(text := "".join(statement.text.split())) >= LONG else []
        kind = statement.family or statement.kind
        earlier = [(by, first.setdefault((kind, by, key), statement)) for by, key in keys]
        same = (x for by, x in earlier if x is not statement and _repeats(statement, x, by, mentions))
        if original := next(same, None) or _by_title(statement, mentions):
            _merge(statement, original.listed, outline.statements)
    copies = [each for each in outline.statements if each.original]
    for position, note in outline.repeated_labels:
        if not any(copy.start <= position <= copy.end for copy in copies):
            outline.stream.notes.append(note)


def _stem(label: str) -> str:
    return re.sub(r"[\W_]", "", _AGAIN.sub("", label.lower()))


def _merge(copy: Draft, original: Draft, statements: list[Draft]) -> None:
    if original is not copy:
        original.labels += [label for label in copy.labels if label not in original.labels]
        original.parts += [label for label in copy.parts if label not in original.parts]
        for each in statements:
            if copy in (each, each.original):
                each.original = original


def _repeats(copy: Draft, original: Draft, by: str, mentions: Mentions) -> bool:
    if by == "text":
        return not copy.labels or (len(copy.text) > 4 * LONG and not _has_own_proof(original, mentions))
    alike = SequenceMatcher(None, copy.text.split()[:200], original.text.split()[:200]).ratio() >= 0.5
    if by == "stem":
        return alike and bool(_AGAIN.search(" ".join(copy.labels).lower()))
    if by == "number":
        return copy.typed or (alike and not copy.labels)
    if "restat" in (copy.title or "").lower():
        return True
    if copy.text.split() != original.text.split() and _has_own_proof(original, mentions):
        return False
    if not alike:
        mentions.outline.stream.note(
            f"this {copy.kind} has the label of the one in {original.place} but other words, and is taken to "
            "restate it; if it is another result, give it a label of its own",
            copy.place,
        )
    return True


def _has_own_proof(statement: Draft, mentions: Mentions) -> bool:
    proofs, text = mentions.outline.proofs, mentions.text
    index = started(proofs, statement.end - 1)
    return any(
        not text[statement.end : proof.start].strip()
        and not wording.DEFERS.search(proof.name + text[proof.start : proof.end])
        for proof in proofs[index : index + 1]
    )


def _by_title(statement: Draft, mentions: Mentions) -> Draft | None:
    text, start = mentions.text, statement.start
    end = wording.title_end(text, start, "{") if statement.titled else end_of(_TYPED_TITLE, text, start)
    title = text[start:end].lower()
    positions = [at for at in wording.subjects_of_title(text, start, end) if at not in mentions.passing]
    other = next((each for each in mentions.statements(positions) if each is not statement), None)
    if other is None:
        return None
    rest = re.findall(r"(?<![\\\w])[^\W\d]+", title.replace((other.title or "").lower(), ""))
    rest = [word for word in rest if not is_kind(word) and word not in wording.LINKS | _WHERE]
    labelled = isinstance(mentions.at[positions[0]][0], str)
    only_names = not rest and (labelled or not statement.labels)
    alike = statement.family in (None, other.family)
    if re.search(r"informal|simplified", title):
        statement.versions.append(other)
    elif re.search(r"formal|full|detailed|precise|explicit|complete", title):
        other.versions.append(statement)
    elif re.search(r"restat|repeat|again", title) or (alike and only_names):
        return other
    elif labelled and alike and wording.subjects_of_sentence(text, start, end):
        other.versions.append(statement)
    return None
