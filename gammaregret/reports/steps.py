"""What became of a paper's steps: as lines that an editor can jump to, as JSON, and as hints to accept."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from rich.console import Console
from rich.text import Text

from .._base.files import Json
from ..records import Finding
from .coverage import Coverage
from .tables import COLOURS, replay_command

MOST_SUSPECTS = 20  # That are printed.
STATUSES = ("refuted", "suspect", "proved", "survived", "open", "unread")
HEAD = """% Suggested hints. None is in force: read one, and if it is right for your paper, take away its %.
% Then run gammaregret paper with --hints and this file.
"""


def documents(coverage: Coverage) -> list[Json]:
    labels = [each.label for each in coverage.paper.statements] if coverage.paper else []
    return [
        {
            **site.step.place._asdict(),
            "statement": None if site.statement is None else labels[site.statement],
            "in_proof": site.in_proof,
            "latex": site.step.latex,
            "checked": site.checked,
            **{name: getattr(found, name) for name in ("status", "reading", "why")},
        }
        for site, found in coverage.steps
    ]


def counted(findings: Iterable[Finding]) -> str:
    """Such as “5 steps: 1 refuted, 4 open”."""
    counts = Counter(each.status for each in findings)
    parts = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if counts[status])
    return f"{counts.total():,} step{'s' * (counts.total() != 1)}: {parts}" if counts else ""


def of_proofs(coverage: Coverage) -> dict[int, str]:
    """By the number of the statement."""
    found: dict[int, list[Finding]] = {}
    for site, finding in coverage.steps:
        if site.in_proof and site.statement is not None:
            found.setdefault(site.statement, []).append(finding)
    return {number: counted(findings) for number, findings in found.items()}


def print_steps(console: Console, coverage: Coverage) -> None:
    """Only those that were checked, and the suspects."""
    for site, found in coverage.steps:
        if record := found.record:
            verdict = Text(record.verdict, f"bold {COLOURS.get(record.verdict, 'red')}")
            reading = (found.reading or site.step.latex).splitlines()[0]
            console.print(Text.assemble(f"{site.name}: ", verdict, f": {reading}"))
            more = (
                record.note.splitlines() if record.as_expected else [*record.details, *replay_command(record)]
            )
            for line in more:
                console.print(f"  {line}")
    suspects = [pair for pair in coverage.steps if pair[1].status == "suspect" and not pair[1].record]
    for site, found in sorted(suspects, key=lambda pair: pair[1].rank)[:MOST_SUSPECTS]:
        console.print(Text.assemble(f"{site.name}: ", ("suspect", "bold yellow"), f": {found.why}"))
    if suspects[MOST_SUSPECTS:]:
        console.print(
            f"--json and --html have {len(suspects) - MOST_SUSPECTS:,} more suspects, less likely ones."
        )
    if coverage.steps:
        console.print(f"The paper has {counted(found for _, found in coverage.steps)}.")


def write_hints(path: Path, coverage: Coverage) -> int:
    """It gives their number."""
    lines = list(dict.fromkeys(_suggestions(coverage)))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(HEAD + "".join(f"% {line}\n" for line in lines))
    return len(lines)


def _suggestions(coverage: Coverage) -> Iterator[str]:
    for site, found in coverage.steps:
        holds = found.status in ("proved", "survived")
        if site.checked or not (found.hint or (holds and site.concludes)):
            continue
        label = (
            coverage.paper.statements[site.statement].label
            if coverage.paper and site.statement is not None
            else None
        )
        target = label if label and site.concludes else site.name
        yield f"{target}: " + (f"by {found.hint}" if found.hint else "check")
