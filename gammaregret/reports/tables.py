"""The verdict table and the witnesses, from records. pytest and the command line both end with it."""

import math
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy  # It loads scipy.special on first use.
from numpy.typing import ArrayLike
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from .._base.files import Json
from .._base.text import printable
from ..records import Record
from .console import PlainConsole

MOST_NAMED = 8  # Under one claim. Were all named, a chain of n claims would take n²/2 names.
UNBROKEN = ("proved", "survived", "vacuous", "doubted")
COLOURS = {
    "proved": "blue",
    "survived": "green",
    "refuted": "magenta",
    "vacuous": "yellow",
    "doubted": "cyan",
}


def plain_table(*headers: str, left: int = 1) -> Table:
    """A table whose first `left` columns hold words, and the others numbers."""
    columns = [Column(header, justify="left" if i < left else "right") for i, header in enumerate(headers)]
    return Table(*columns, box=None, pad_edge=False)


def terminal(**options: Any) -> Console:
    """A console that reads no markup in users' text, and cuts no line short."""
    return PlainConsole(width=1000, **options)


def half_interval(samples: ArrayLike) -> Any:
    """Half the width of Student's 95% interval for the mean along the first axis. One sample gives 0."""
    n = len(values := np.asarray(samples))
    if (values == values[0]).all():
        return 0 * values[0]
    return scipy.special.stdtrit(n - 1, 0.975) * values.std(axis=0, ddof=1) / math.sqrt(n)


def interval(samples: Sequence[float]) -> str:
    """There is none from equal samples, which may all be one run."""
    mean, half = np.mean(samples), half_interval(samples)
    return f"{mean - half:,.1f} to {mean + half:,.1f}" if half else ""


def print_verdicts(console: Console, rows: Sequence[Record]) -> None:
    ids = Counter(row.id for row in rows)
    rows = [replace(row, id=f"{row.file}::{row.id}") if ids[row.id] > 1 else row for row in rows]
    table = plain_table("claim", "verdict", "informative", "tightness", "trials", "failure rate", left=2)
    for row in rows:
        trials = f"{row.trials:,}" if row.trials else ""
        table.add_row(row.id, _verdict(row), informative(row), tightness(row), trials, failure_rate(row))
        for name, figures in regimes(row).items():
            label = Text(f"  {printable(name)}", "dim")  # Its column is measured before it is printed.
            table.add_row(label, "", f"{figures['informative']:,}", figure(figures["tightness"]))
        for name, each in links(row).items():
            table.add_row(Text(f"  {printable(name)}", "dim"), "", "", figure(each))
    console.print(table)
    _print_by_gamma(console, [row for row in rows if by_gamma(row)])
    for row in rows:
        if (
            row.verdict == "refuted"
            or not row.as_expected
            or row.note
            or _scope(row)
            or (row.reading and row.file)
        ):
            console.print()
            print_details(console, row, brief=True)
    if lines := [line for row in rows for line in _doubtful_steps(row)]:
        console.print("", *lines, sep="\n")
    console.print(f"\n{summary(rows)}")


def _doubtful_steps(row: Record) -> Iterator[Text]:
    if refuted := row.leans_on:
        names = some(refuted[:MOST_NAMED], len(refuted) + row.leans_on_more)
        yield Text.assemble(printable(row.id), (" leans on a refuted step: ", "red"), names)
    for id, nearest in row.unknown_uses.items():
        yield Text.assemble(printable(row.id), (f" uses {id!r}, but {no_such_id(nearest)}", "yellow"))


def some(names: Sequence[str], total: int) -> str:
    """`names` are the first few of `total`."""
    return ", ".join(names) + (f" and {total - len(names):,} more" if total > len(names) else "")


def no_such_id(nearest: str | None) -> str:
    return "no claim has this id" + (f": did you mean {nearest!r}?" if nearest else "")


def _print_by_gamma(console: Console, rows: Sequence[Record]) -> None:
    if rows:
        table = plain_table("tightness (informative) by γ", *by_gamma(rows[0]))
        for row in rows:
            cells = [
                f"{figure(each['tightness'])} ({each['informative']:,})".strip()
                for each in by_gamma(row).values()
            ]
            table.add_row(row.id, *cells)
        console.print()
        console.print(table)


def regimes(row: Record) -> Mapping[str, Json]:
    """A check that was cut short has not come to all of them."""
    finished = row.verdict in UNBROKEN
    return {name: figures for name, figures in row.regimes.items() if finished or figures["informative"]}


def links(row: Record) -> Mapping[str, float | None]:
    measured = any(each is not None for each in row.links.values())
    return row.links if row.verdict in UNBROKEN and measured else {}


def _scope(row: Record) -> Sequence[str]:
    """The ledger's many claims keep their ranges for the reports."""
    return row.scope if row.file or row.partial else ()


def by_gamma(row: Record) -> Mapping[str, Json]:
    return row.by_gamma if row.verdict in UNBROKEN and row.tightness is not None else {}


def headline(row: Record) -> Text:
    return Text.assemble((printable(row.id), "bold"), ": ", _verdict(row))


def print_details(console: Console, row: Record, brief: bool = False) -> None:
    console.print(headline(row))
    # A survivor's note needs its instance only where that looks broken.
    quiet = row.as_expected and row.verdict in UNBROKEN and (row.tightness or 0) <= 1 and brief
    reading = row.reading.splitlines() if row.reading and row.file else []
    asked = [*row.details, *replay_command(row)]
    for line in [*reading, *row.note.splitlines(), *_scope(row)] if quiet else asked:
        console.print(f"  {line}")


def replay_command(row: Record) -> list[str]:
    return [f"gammaregret replay {shlex.quote(row.witness_file)}"] if row.witness_file else []


def print_formula(console: Console, row: Record) -> None:
    """With what was at stake, if it is only evidence."""
    stakes = [f"{row.instances:,} points", f"tightness {tightness(row)}" * (row.tightness is not None)]
    stakes += [tightness(row)] * (row.constant is not None)
    verdict = Text(
        "inconclusive (error)" if row.error else row.verdict, f"bold {COLOURS.get(row.verdict, 'red')}"
    )
    console.print(
        Text.assemble(verdict, f" on {', '.join(filter(None, stakes))}" * (row.verdict == "survived"))
    )
    replay = replay_command(row) if row.verdict == "refuted" else []
    console.print(*row.details, *replay, sep="\n")


def informative(row: Record) -> str:
    stored = f"{row.informative_stored} stored + " if row.informative_stored else ""
    return f"{stored}{row.informative_generated:,} of {row.instances:,}"


def tightness(row: Record) -> str:
    if row.constant is None:
        return figure(row.tightness)
    return f"constant {'+' * row.constant_added}{figure(row.constant)}"


def figure(number: float | None) -> str:
    return "" if number is None else f"{number:#.3g}"


def failure_rate(row: Record) -> str:
    if row.too_few_trials:
        return f"too few trials to see p = {row.failure_allowed:.2g}"
    if row.failure_limit is None:
        return ""
    limit, allowed = row.failure_limit, f"{row.failure_allowed:.2g}"
    return f"< {limit:.{3 if f'{limit:.2g}' == allowed else 2}g} (p = {allowed})"


def summary(rows: Sequence[Record]) -> str:
    counts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(r.verdict for r in rows).items())
    surprises = [row.id for row in rows if not row.as_expected]
    return f"{counts}. " + (f"Not as expected: {', '.join(surprises)}." if surprises else "All as expected.")


def _verdict(row: Record) -> Text:
    if row.error:
        return Text("inconclusive (error)", "bold red")
    if not row.as_expected:
        return Text(f"{row.verdict} (expected {row.expected})", "bold red")
    in_part = " in part" * bool(row.partial and row.verdict in ("proved", "survived"))
    return Text(row.verdict + in_part, COLOURS.get(row.verdict, ""))
