"""From what a proof mentions to the statements that it uses."""

from collections import defaultdict
from collections.abc import Iterable

from .mentions import Mentioned, Mentions
from .outline import Draft, Passage

# How firm a citation is. The prose of a section often says what its lemma is for, which must not turn an
# arrow round. So of two statements that cite each other, the one that does so less firmly does not.
IN_PROSE, STATED, IN_PROOF = range(3)


class Citations:
    def __init__(self, mentions: Mentions) -> None:
        self.named = mentions.named
        self.in_proof_of: dict[str, list[Draft]] = {}
        self._cited: dict[Draft, dict[Draft | str, int]] = defaultdict(dict)

    def add(self, statements: list[Draft], mentioned: Iterable[Mentioned], firm: int) -> None:
        for each in mentioned:
            for cited in (self._cited[statement] for statement in statements):
                if not isinstance(each, Passage):
                    cited[each] = max(firm, cited.get(each, 0))

    def uses(self, statements: list[Draft]) -> dict[Draft, list[str]]:
        links = {statement: self._links(statement) for statement in statements}
        kept = {
            statement: {
                target: label
                for target, (label, firm) in found.items()
                if firm >= links[target].get(statement, ("", 0))[1]
            }
            for statement, found in links.items()
        }
        return {statement: _labels(statement, kept) for statement in statements}

    def _links(self, statement: Draft) -> dict[Draft, tuple[str, int]]:
        """The statements that it cites, each with a label if it has one, and how firmly."""
        links: dict[Draft, tuple[str, int]] = {}
        for cited, firm in self._cited[statement].items():
            named = self.named.get(cited) if isinstance(cited, str) else cited
            targets = [named.listed] if named else self.in_proof_of.get(str(cited), [])
            for target in targets if statement not in targets else []:
                names = target.labels or [part for part in target.parts if part == cited] or target.parts
                name, was_firm = links.get(target, (names[0] if names else "", 0))
                links[target] = name, max(firm if named else IN_PROSE, was_firm)
        return links


def _labels(statement: Draft, links: dict[Draft, dict[Draft, str]]) -> list[str]:
    """One that has no label cannot be named, so what it uses stands in for it."""
    found = dict(links[statement])
    unnamed = [target for target, label in found.items() if not label]
    for each in unnamed:
        new = {target: label for target, label in links[each].items() if target not in found}
        found |= new
        unnamed += [target for target, label in new.items() if not label]
    return [label for target, label in found.items() if label and target is not statement]
