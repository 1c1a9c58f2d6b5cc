"""Each step of a paper, with the facts that are in force there, and whether they are said to be complete."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from .._base.specs import nearest
from ..latex import Manuscript
from ..latex.manuscript import Extent
from ..latex.source import Place
from ..latex.steps import DEFINING, Step, facts_in, steps_of
from ..latex.transcript import Math
from .hints import CITATION, Hint, place_named
from .statements import Parts, facts_in_words, parts_of

_SYMBOL = re.compile(r"\\(?:mathrm|text|operatorname)\{[^{}]*\}|\\[A-Za-z]+|[A-Za-z]")
_NO_SYMBOL = re.compile(
    r"\\(l[et]q?|g[et]q?|neq?|in|[dt]?frac|sqrt|left|right|[bB]igg?[lrm]?|math\w+|hat|tilde|bar|cdot|times|log|ln|"
    r"exp|sum|prod|max|min|infty|top|mid|[lr]?[vV]ert|coloneqq?|[lr](floor|ceil|angle)|wide\w+|[lc]?dots)"
)
_OF_AN_MDP = frozenset({*"rPSAH", r"\gamma", r"\pi", r"\mu"})


class Task(NamedTuple):
    """All that the status of a step depends on."""

    latex: str
    facts: tuple[str, ...]
    checked: bool


@dataclass(eq=False)
class Site:
    """A step in its place."""

    step: Step
    statement: int | None  # In which, or in whose proof, it stands.
    in_proof: bool
    concludes: bool = False
    assumed: bool = False  # It is a fact, a condition or a definition.
    facts: list[str] = field(default_factory=list)
    checked: bool = False

    @property
    def name(self) -> str:
        return f"{self.step.place.file}:{self.step.place.line}"

    @property
    def task(self) -> Task:
        return Task(self.step.latex, relevant(self.step.latex, self.facts), self.checked)


@cache
def symbols(latex: str) -> frozenset[str]:
    found = _SYMBOL.findall(
        re.sub(r"\\mathbb\s*\{?[RNZ1]\}?", "", latex).replace(r"\varepsilon", r"\epsilon")
    )
    return frozenset(each for each in found if not _NO_SYMBOL.fullmatch(each))


def relevant(latex: str, facts: Sequence[str]) -> tuple[str, ...]:
    """Those that share a symbol with it, or with another that does. Of two definitions, the later holds."""
    defined = {fact.partition(":=")[0].strip() if ":=" in fact else fact: fact for fact in facts}
    kept = [fact for fact in defined.values() if "MDP" in fact]
    known, waiting = (
        symbols(latex) | (_OF_AN_MDP if kept else set()),
        [each for each in defined.values() if each not in kept],
    )
    while found := [
        each for each in waiting if symbols(each.partition(":=")[0]) & known or not symbols(each)
    ]:
        known = known.union(*map(symbols, found))
        kept, waiting = kept + found, [each for each in waiting if each not in found]
    return tuple(each for each in defined.values() if each in kept)


class Contexts:
    def __init__(self, paper: Manuscript, hints: Sequence[Hint]):
        assert paper.transcript is not None
        self.paper, self.transcript, self.hints = paper, paper.transcript, hints
        self.parts = [parts_of(each, self.transcript) for each in paper.statements]
        self._in_words = [list(facts_in_words(each, self.transcript)) for each in paper.statements]
        self._offsets = [math.offset for math in self.transcript.formulas]
        self._around: dict[Math, list[tuple[Extent, int, bool]]] = defaultdict(list)
        for number, statement in enumerate(paper.statements):
            for at, extent in enumerate(statement.extents):
                for math in self._within(extent):
                    self._around[math].append((extent, number, at > 0))
        self._sites: dict[Math, list[Site]] = {}
        for math in self.transcript.formulas:
            if math.is_display or any(not in_proof for _, _, in_proof in self._around.get(math, ())):
                self._sites_of(math)
        for hint in (hint for hint in hints if hint.verb != "given"):
            self._check(hint)
        for hint in (hint for hint in hints if hint.verb == "given"):
            facts = self._facts(hint, ())
            for site in self._under(hint):
                site.facts += facts

    @property
    def sites(self) -> list[Site]:
        return [site for math in self.transcript.formulas for site in self._sites.get(math, ())]

    def _within(self, extent: Extent) -> Sequence[Math]:
        first, last = (bisect_left(self._offsets, end) for end in extent[:2])
        return self.transcript.formulas[first:last]

    def _sites_of(self, math: Math) -> list[Site]:
        if math not in self._sites:
            around = sorted(self._around.get(math, ()), key=lambda each: each[0].start)
            _, number, in_proof = around[-1] if around else (None, None, False)
            parts = Parts([], []) if number is None or in_proof else self.parts[number]
            asserts = number is None or in_proof or self.paper.statements[number].asserts
            stated = [formula for _, each, _ in around for formula in self.parts[each].facts]
            earlier = stated[: stated.index(math)] if math in stated else stated
            facts = [fact for formula in earlier for fact in facts_in(formula)]
            facts += [fact for _, each, _ in around for fact in self._in_words[each]]
            self._sites[math] = [
                Site(
                    step,
                    number,
                    in_proof,
                    math in parts.conclusion and not step.is_condition,
                    step.is_condition
                    or step.sign in DEFINING
                    or (not math.is_display and (math in parts.facts or not asserts)),
                    [*facts, *step.conditions],
                )
                for step in steps_of(math)
            ]
        return self._sites[math]

    @cached_property
    def _by_line(self) -> dict[Place, list[Math]]:
        found = defaultdict(list)
        for math in self.transcript.formulas:
            first, last = math.place, self.transcript.place(math.end)
            for line in range(first.line, max(last.line * (last.file == first.file), first.line) + 1):
                found[Place(first.file, line)].append(math)
        return found

    def on_line(self, place: Place) -> list[Site]:
        """The steps whose sign is there, or else those that reach over it."""
        sites = [site for math in self._by_line.get(place, ()) for site in self._sites_of(math)]
        found = [site for site in sites if site.step.place == place]
        return found or [site for site in sites if site.step.place.line <= place.line <= site.step.last_line]

    def labelled(self, label: str) -> list[Site]:
        return [site for site in self.sites if label in site.step.own_labels]

    def named(self, name: str) -> tuple[int | None, list[Site]] | None:
        """For a claim's label: the statement at `file:line`, or else the steps there or so labelled."""
        if name in self.paper.labels:
            return (None, sites) if (sites := self.labelled(name)) else None
        if (place := place_named(self.paper, name)) is None:
            return None
        offset = self.transcript.offset_of(place)
        for number, statement in enumerate(self.paper.statements):
            if statement.extents[0].place == place or (offset and statement.extents[0].holds(offset)):
                return number, []
        opened = [math for math in self._by_line.get(place, ()) if math.place == place]
        sites = self.on_line(place) or [site for math in opened for site in self._sites_of(math)]
        return (None, sites) if sites else None

    def _statement(self, hint: Hint) -> int | None:
        """The one that it names, or at whose start it stands."""
        for number, statement in enumerate(self.paper.statements):
            if hint.label in statement.labels or self._opens(hint, statement.extents[0]):
                return number
        return None

    def _opens(self, hint: Hint, extent: Extent) -> bool:
        if hint.place == extent.place or hint.place is None or not extent.holds(hint.offset):
            return hint.place == extent.place
        before = self.transcript.between(extent.start, hint.offset)
        return len(before) == 1 and not re.sub(r"\\label\{[^{}]*\}|^\s*\[.*?\]", "", str(before[0])).strip()

    def _targets(self, hint: Hint) -> list[Site]:
        if (number := self._statement(hint)) is not None:
            return [site for math in self.parts[number].conclusion for site in self._sites_of(math)]
        if hint.place is None:
            return self.labelled(hint.label or "")
        for proof in (each for each in self.paper.proofs if self._opens(hint, each)):
            return [site for math in self._within(proof) if math.is_display for site in self._sites_of(math)]
        opened = [
            math for math in self._by_line.get(hint.place, ()) if math.is_display and math.place == hint.place
        ]
        return [site for math in opened for site in self._sites_of(math)] or self.on_line(hint.place)

    def _check(self, hint: Hint) -> None:
        sites = [
            site
            for site in self._targets(hint)
            if not site.assumed or (site.step.sign not in DEFINING and hint.label)
        ]
        if not sites:
            what = (
                "this statement has no formula that concludes it"
                if self._statement(hint) is not None
                else "there is no step here"
            )
            hint.refuse(f"{what}, so nothing can be checked")
        facts = self._facts(hint, sites)
        for site in sites:
            site.checked, site.assumed = True, False
            site.facts += facts

    def _facts(self, hint: Hint, sites: Sequence[Site]) -> list[str]:
        found: list[str] = []
        for fact in hint.facts:
            found += self._cited(hint, cited[1], sites) if (cited := CITATION.fullmatch(fact)) else [fact]
        return found

    def _cited(self, hint: Hint, labels: str, sites: Sequence[Site]) -> Iterator[str]:
        """A row of a chain stands for the chain up to it, and a statement for its conclusion."""
        for label in map(str.strip, labels.split(",")):
            found = [site for site in self.sites if label in site.step.labels]
            for statement, parts in zip(self.paper.statements, self.parts, strict=True):
                found += [site for math in parts.conclusion for site in self._sites_of(math)] * (
                    label in statement.labels
                )
            if not found:
                hint.refuse(
                    f"{label!r} is the label of no formula"
                    + nearest(label, self.paper.labels) * (label not in self.paper.labels)
                )
            if set(found) & set(sites):
                hint.refuse(f"a step cannot hold by itself, and {label!r} is its own label")
            yield from (site.step.latex for site in found)

    def _under(self, hint: Hint) -> list[Site]:
        """A fact of a statement holds in it and in its proofs. Any other holds to the end of its proof."""
        statements = self.paper.statements
        holders = [each for each in statements if each.extents[0].holds(hint.offset)]
        number = self._statement(hint)
        proofs = [*self.paper.proofs, *(extent for each in statements for extent in each.extents[1:])]
        proof = max((each for each in proofs if each.holds(hint.offset)), default=None)
        if number is not None or (holders and not (proof and proof.start > holders[-1].extents[0].start)):
            extents = (holders[-1] if number is None else statements[number]).extents
            return [
                site
                for extent in extents
                for math in self._within(extent)
                for site in self._sites.get(math, ())
            ]
        return [
            site
            for site in self.sites
            if (proof is None or proof.holds(site.step.math.offset))
            and (
                site.step.offset >= hint.offset
                or site.step.place == hint.place
                or hint.label in site.step.own_labels
            )
        ]
