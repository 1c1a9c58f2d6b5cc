"""Ties each proof to its results, in one pass through the text with a stack of the scopes that are open.

The first rule that fits decides.

1. The proof's title or first words mention results, or a pointer leads to it.
2. It stands inside a statement, or after a sentence such as "We now prove Lemma 1."
3. Its title describes a result: "the theorem", "the main theorem", or the result's own title.
4. The last result since the last heading has no proof yet, unless the proof uses that result as a tool, or
   the result is only quoted before the last proof under a heading "Proof of …".
5. Its title names a part, as "Proof of (ii)" does, and it goes on from the proof before it.
6. It stands in another proof, or under a heading that is tied to a result.
7. It is a second proof of the last result, or the proof of an earlier one that still waits.

Where a rule leaves a choice, the likelier result is taken and the choice is noted.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from . import wording
from .citations import IN_PROOF, IN_PROSE, STATED, Citations
from .mentions import Mentions
from .outline import PARAGRAPH, Draft, Passage, started
from .vocabulary import asserts, is_kind

RECENT = 20  # How many statements back the subject of an untitled proof may stand.
LITTLE = 300  # Fewer characters of prose are no proof.
_RUN_IN = 9
Doubt = tuple[int, list[Draft]]  # Where a choice was made, and among what, with the chosen first.


@dataclass(eq=False)
class _Scope:
    """A stretch of text, the statements that it proves, and those stated in it since the last heading."""

    end: int
    proves: list[Draft] = field(default_factory=list)
    passage: Passage | None = None
    statement: Draft | None = None
    level: float | None = None  # None for an environment.
    brief: bool = False  # It has no end of its own, so the next statement ends it.
    stated: list[Draft] = field(default_factory=list)
    last_proved: list[Draft] = field(default_factory=list)
    in_parts: list[Draft] = field(default_factory=list)  # What the last proof of a part was of.
    has_proof: bool = False  # An environment in it proves what it does.


class Sweep:
    """`pointed` has the passages that pointers lead to, and `settled` the results with a proof elsewhere."""

    def __init__(
        self, mentions: Mentions, pointed: Mapping[Passage, list[Draft]], settled: Collection[Draft]
    ) -> None:
        self.mentions, self.pointed, self.settled = mentions, pointed, settled
        self.text, self.outline = mentions.text, mentions.outline
        self.citations = Citations(mentions)
        self.ties: dict[Passage, list[Draft]] = {}
        self.places: dict[Draft, list[Passage]] = {}  # Without those that lie in another of its proofs.
        self.named: set[Draft] = set()  # Those that the title of a proof mentions.
        self.doubts: list[Doubt] = []
        self._scopes = [_Scope(len(self.text) + 1)]
        self._subjects: set[int] = set()
        self._proved: set[Draft] = set()
        self._edges = sorted([0, *(x.end for x in self.outline.statements + self.outline.proofs)])
        self._run()

    def _run(self) -> None:
        outline, text = self.outline, self.text
        promised = [each for each in self.pointed if each.is_heading and not each.name]
        events = [
            *((mark.end(), self._end_of_proof, mark) for mark in wording.END_MARK.finditer(text)),
            *((each.start, self._heading, each) for each in outline.headings + promised),
            *((start, self._moved, end) for start, end in outline.moved),
            *((each.start, self._statement, each) for each in outline.statements),
            *((each.start, self._proof, each) for each in outline.proofs),
            *((position, self._label, label) for label, (position, _) in outline.labels.items()),
            *((position, self._mention, position) for position in self.mentions.between(0, len(text))),
        ]
        for self._position, handle, what in sorted(events, key=lambda event: event[0]):
            while self._scopes[-1].end <= self._position:
                self._scopes.pop()
            handle(what)  # type: ignore[operator]

    def _statements_at(self, positions: list[int]) -> list[Draft]:
        self._subjects.update(positions)
        positions = [at for at in positions if at not in self.mentions.passing] or positions
        found: list[Draft] = []
        for at in positions:
            each = self.mentions.statements([at])
            found += self._choose(at, each) if at in self.mentions.unsure else each
        return list(dict.fromkeys(found))

    def _choose(self, position: int, likeliest_first: list[Draft]) -> list[Draft]:
        if len(choices := list(dict.fromkeys(likeliest_first))) != 1:
            self.doubts.append((position, choices))
        return choices[:1]

    def _enter(self, scope: _Scope) -> None:
        outer = self._scopes[-1]
        scope.end = min(scope.end, outer.end)
        if scope.passage:
            self.ties[scope.passage] = scope.proves
            if scope.level == _RUN_IN:
                scope.passage.end = scope.end
            outer.has_proof |= bool({*scope.proves} & {*outer.proves})
            for result in (each for each in scope.proves if each not in outer.proves):
                self.places.setdefault(result, []).append(scope.passage)
        self._scopes.append(scope)

    def _leave(self) -> None:
        """Ends a scope that has no `\\end`."""
        if (passage := self._scopes.pop().passage) and not passage.is_heading:
            passage.end = self._position

    def _label(self, label: str) -> None:
        if label not in self.outline.anchors:
            self.citations.in_proof_of[label] = self._scopes[-1].proves

    def _mention(self, position: int) -> None:
        scope, mentions = self._scopes[-1], self.mentions
        if position in self._subjects or position in mentions.passing:
            return
        users = [scope.statement] if scope.statement and position in self.outline.uses else scope.proves
        own = position in mentions.earlier and mentions.statements([position])[-1] in users
        cited = (mentions.earlier if own else mentions.at)[position]
        self.citations.add(users, cited, IN_PROOF if scope.level is None else IN_PROSE)

    def _end_of_proof(self, _: object) -> None:
        if (self._scopes[-1].level or 0) >= PARAGRAPH:
            self._leave()

    def _statement(self, statement: Draft) -> None:
        if self._scopes[-1].brief:
            self._leave()
        scope, listed = self._scopes[-1], statement.listed
        scope.stated.append(listed)
        self._proved.discard(listed)
        if statement.family not in ("remark", "example"):
            firm = IN_PROSE if statement.family == "corollary" else STATED
            self.citations.add(scope.proves, [statement], IN_PROOF if scope.level is None else firm)
        self.citations.add([listed], statement.versions, IN_PROOF)
        self._enter(_Scope(statement.end, statement=listed))

    def _moved(self, end: int) -> None:
        """What is stated in text that moves to the appendix does not take the proof that follows here."""
        self._enter(_Scope(end, self._scopes[-1].proves, stated=self._scopes[-1].stated[-RECENT:]))

    def _heading(self, heading: Passage) -> None:
        level, title, pointed = heading.level, heading.title, self.pointed.get(heading, [])
        text, start, end = self.text, heading.start, heading.start + len(title)
        if level >= PARAGRAPH and wording.STEP.match(title) and not pointed:
            return
        while (open_level := self._scopes[-1].level) is not None and open_level >= level:
            self._leave()
        says_proof = wording.SAYS_PROOF.search(title)
        positions = wording.subjects_of_title(text, start, end) if says_proof else []
        proves, outer = self._statements_at(positions), self._scopes[-1]
        self.named.update(proves)
        bare = says_proof and wording.BARE.fullmatch(title) and "proofs" not in title.lower()
        run_in = level >= PARAGRAPH and (bare or wording.plain(title).startswith("proof of"))
        if not (positions or pointed) and (bare or run_in):
            proves = outer.last_proved = self._described(heading, title) or self._by_position(heading, title)
        if pointed and not proves:  # A part of one result's proof may also prove another.
            proves = outer.proves
        if proves := list(dict.fromkeys(pointed + proves)):
            self._proved.update([] if wording.SKETCH.search(title) else proves)
            self._enter(_Scope(heading.end, proves, heading, level=level, brief=bool(bare and run_in)))
        elif level < PARAGRAPH:
            outer.stated, outer.in_parts = [], []

    def _proof(self, proof: Passage) -> None:
        text, start, loose = self.text, proof.start, not proof.name
        if loose and self._scopes[-1].level == _RUN_IN:
            self._leave()
        scope, end = self._scopes[-1], len(text) if loose else proof.end
        title, positions = wording.head_of_proof(text, proof, end)
        positions = [at for at in self.outline.proves if start <= at < end][:1] or positions
        proves = self._statements_at(positions)
        if labelled := self.mentions.named.get(title.strip("[]{} \n")):
            proves = [labelled.listed]
        self.named.update(proves)
        titled = bool(proves)
        if not proves and positions:  # It proves an equation, say, as a step of the proof around it.
            proves = scope.proves
        proves = proves or self.pointed.get(proof, [])
        if not (proves or self.mentions.is_lost(positions)):
            proves = self._described(proof, title) or self._by_position(proof, title)
        typed = re.search(r"(\w+)\.?[\s~]+[A-Z.]*\d", title)
        if not proves or (not titled and typed and is_kind(typed[1]) and asserts(typed[1])):
            self.doubts.append((start, proves[:1]))
        if not wording.SKETCH.search(proof.name + title):
            self._proved.update(proves)
            scope.in_parts = scope.in_parts if wording.BARE.fullmatch(title) else proves
        scope.last_proved = proves
        self._enter(_Scope(end, proves, proof, level=_RUN_IN if loose else None, brief=loose and not titled))

    def _described(self, proof: Passage, title: str) -> list[Draft]:
        scope = self._scopes[-1]
        fits = [] if scope.statement else wording.described(title, proof.start, self.outline.statements)
        main = wording.is_main(title)
        if not main and fits and scope.stated[-1:] == fits[-1:] and fits[-1] not in self._proved:
            return fits[-1:]
        near = [each for each in fits if each in scope.stated + scope.proves and not main]
        fits = near or fits
        waiting = [each for each in fits if each not in self._proved and each not in self.settled]
        if not waiting and not main and (again := [each for each in fits if each in scope.last_proved]):
            return again
        return self._choose(proof.start, (waiting or fits)[:: 1 if main else -1]) if fits else []

    def _by_position(self, proof: Passage, title: str) -> list[Draft]:
        scope, start = self._scopes[-1], proof.start
        if scope.statement:
            return [scope.statement]
        since = self._prose_start(start)
        if at := wording.promise(self.text, since, start):
            promised = self._statements_at(wording.subjects_of_sentence(self.text, at, start))
            if promised := promised or self._described(proof, f"of {self.text[at:start]}"):
                return promised
        recent = scope.stated[-RECENT:]
        results = [each for each in recent if each.asserts]
        last = results[-1] if results else None
        waiting = [x for x in results[-2::-1] if x not in self._proved and x not in self.settled]
        waiting = [each for each in waiting if not self._is_quoted(each)]
        part = not wording.BARE.fullmatch(title)
        if last and last not in self._proved:
            return self._first_proof(proof, last, scope.proves or waiting or scope.in_parts * part)
        if last and part and (scope.in_parts or last in scope.last_proved):
            return scope.in_parts if {*scope.in_parts} & {*recent} else scope.last_proved
        if scope.proves or (part and not recent and scope.in_parts):
            return scope.proves or scope.in_parts
        if recent and recent[-1] not in self._proved and recent[-1].end >= since:
            return recent[-1:]
        if last is None:
            return []
        theorems = [each for each in waiting if each.family == "theorem" != last.family]
        return self._choose(start, [*theorems[:1], last, *waiting[:1]])

    def _first_proof(self, proof: Passage, last: Draft, others: list[Draft]) -> list[Draft]:
        """The proof follows `last`, but that may be a lemma that is stated for the proof of `others`."""
        scope, inside = self._scopes[-1], self.mentions.between(proof.start, proof.end)
        named = [at for at in inside if {last, *last.labels} & {*self.mentions.at[at]}]
        own = [at for at in named if at not in self.mentions.earlier]
        if not others or last in others:
            return [last]
        if any(wording.is_tool(self.text, at) for at in own):
            return others if scope.proves else self._choose(proof.start, others)
        if not (scope.passage and scope.passage.is_heading):
            doubted = self._is_quoted(last) and not scope.proves and others[0].family == "theorem"
            return self._choose(proof.start, [last, *others[:1] * doubted])
        proofs = self.outline.proofs
        if scope.has_proof or started(proofs, proof.end - 1) < started(proofs, scope.end - 1):
            return [last]
        if any(not wording.is_goal(self.text, at) for at in named):
            return others
        after = len(self.text[proof.end : scope.passage.end].strip())
        before = last.start - scope.passage.start
        if self._is_quoted(last):
            return others if before + after < 2 * LITTLE else self._choose(proof.start, [last, *others])
        return self._choose(proof.start, [last, *others * (before < LITTLE and after < LITTLE // 10)])

    def _prose_start(self, position: int) -> int:
        """Where the last statement or proof before the position ends."""
        return self._edges[bisect_right(self._edges, position) - 1]

    def _is_quoted(self, statement: Draft) -> bool:
        """Whether its title, or the sentence before it, says that it is someone else's."""
        since = self._prose_start(statement.start)
        lead = re.split(r"\.\s+(?=[A-Z])|\n\s*\n", self.text[since : statement.start].strip()[-LITTLE:])[-1]
        return bool(wording.QUOTED.search(f"{lead} {statement.title}"))
