"""How a sweep ends: a CSV, a plot, and the exponents of regret in T and in H."""

import csv
import io
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from rich.console import Console

from .._base.files import Json, strict_json, write_text
from .._base.text import printable
from ..collection.agents import bounding, named_agent
from ..collection.catalogue import papers_of
from ..collection.inputs import setting_in
from ..mdps import Discounted, Episodic
from ..reports import plots
from ..reports.tables import plain_table
from ..runs.bounds import unmet_hypotheses
from ..runs.regrets import absorption_note
from ..theory.statements import Paper
from .exponents import WORST, Means, fits, horizon_of, mean_regrets
from .plan import Cell, Plan

SHOWN_FAILURES = 5
NAMES_OF_H = {Discounted.kind: "1/(1 − γ)", Episodic.kind: "the horizon"}


def summarize(console: Console, plan: Plan, rows: Sequence[Json], out: Path, notes: Sequence[str]) -> None:
    write_text(out / "results.csv", _csv(plan, rows))
    fitted, kind = fits(plan, rows), plan.settings[0].kind
    write_text(out / "exponents.json", strict_json({"format": 1, "exponents": fitted}))
    plots.save(_figure(plan, mean_regrets(plan, rows)), out / "regret.png")

    columns = {"T": "exponent of T"} | ({"H": f"of {NAMES_OF_H[kind]}"} if kind in NAMES_OF_H else {})
    table = plain_table("mdp", "agent", *columns.values(), left=2)
    for fit in fitted:
        table.add_row(fit["mdp"], fit["agent"], *(_spelt(fit[x], fit[f"{x}_error"]) for x in columns))
    for paper in filter(partial(_applies, plan), papers_of(None) if kind == Discounted.kind else []):
        for name, exponents in paper.exponents.items():
            table.add_row(name, paper.title, *(f"{exponent:.2f}" for exponent in exponents))
    console.print(table)
    console.print("\nAn exponent needs two values on its axis, and mean regrets that are all positive.")
    console.print("After ± is half the width of a 95% interval. It needs seeds that give different regrets.")
    for line in dict.fromkeys([*notes, *_notes(plan, rows)]):
        console.print(line)
    console.print(f"Wrote results.csv, exponents.json and regret.png in {out}.")


def _applies(plan: Plan, paper: Paper) -> bool:
    """Whether it bounds an agent of the plan on all of its MDPs, or has exponents for no agent."""
    mdps = [model for model in plan.models.values() if not isinstance(model, str)]
    own = {claim.id for claim in paper.bounds.values()} if paper.exponents else ()
    return not own or any(
        not any(unmet_hypotheses(theorem, spec, named_agent(spec), mdp, max(plan.steps)) for mdp in mdps)
        for spec in plan.agents
        for theorem in (bounding(spec) if "::" not in spec else ())
        if theorem.id in own
    )


def _spelt(exponent: float | None, error: float | None) -> str:
    return "" if exponent is None else f"{exponent:z.2f}" + ("" if error is None else f" ± {error:.2f}")


def _notes(plan: Plan, rows: Sequence[Json]) -> Iterator[str]:
    for (name, _), model in plan.models.items():
        yield from (f"{name}: {note}" for note in getattr(model, "notes", ()))
    absorbed = defaultdict(list)
    for row in rows:
        if row["error"] is None and "absorbed_at" in row:
            absorbed[f"{row['agent']} on {row['mdp']}"].append(row["absorbed_at"])
    yield from (f"{name}: {note}" for name, steps in absorbed.items() if (note := absorption_note(steps)))
    if failed := [row for row in rows if row["error"] is not None]:
        yield f"{len(failed):,} cells failed. results.csv has each error."
        causes = dict.fromkeys(f"  {r['mdp']}, {r['agent']}, {setting_in(r)}: {r['error']}" for r in failed)
        yield from itertools.islice(causes, SHOWN_FAILURES)


def _csv(plan: Plan, rows: Sequence[Json]) -> str:
    text, columns = io.StringIO(), [*Cell("", "", plan.settings[0], 0, 0).to_json(), "regret", "error"]
    table = ([_inert(row[column]) for column in columns] for row in rows)
    csv.writer(text, lineterminator="\n").writerows([columns, *table])
    return text.getvalue()


def _inert(value: object) -> Any:
    """An apostrophe keeps a name from being a formula in a spreadsheet."""
    value = printable(value) if isinstance(value, str) else value
    return f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@") else value


@plots.default_style()
def _figure(plan: Plan, means: Means) -> Figure:
    figure = Figure(figsize=(10, 4), layout="constrained")
    last, steps = max(plan.settings, key=horizon_of), max(plan.steps)
    times, horizons = sorted(map(float, plan.steps)), sorted(map(horizon_of, plan.settings))
    count = 1 + (last.kind in NAMES_OF_H)
    panels = [figure.add_subplot(1, count, place + 1, xscale="log", yscale="log") for place in range(count)]
    measure = "mean regret" if last.gamma is None else "mean γ-regret"
    panels[0].set(xlabel="steps T", ylabel=measure, title=str(last))
    for number, ((mdp, agent), grid) in enumerate(means.items()):
        style: dict[str, Any] = {"marker": "os^v"[number // 10 % 4], "markersize": 3, "color": f"C{number}"}
        style |= {"color": "k", "linestyle": ("--", "-.", "-")[number % 3]} if mdp == WORST else {}
        shown = sorted((h, t, mean if mean > 1e-6 else np.nan) for (h, t), mean in grid.items())
        by_steps = [(float(t), mean) for h, t, mean in shown if h == horizons[-1]]
        by_horizon = [(h, mean) for h, t, mean in shown if t == steps]
        for axes, points in zip(panels, (by_steps, by_horizon), strict=False):
            label = plots.literal(f"{agent} on {mdp}") if axes is panels[0] else None
            axes.plot([x for x, _ in points], [y for _, y in points], label=label, **style)
    panels[0].plot(times, times, ":", color="grey", label="T, which holds for free")
    for axes in panels[1:]:
        axes.set(xlabel=NAMES_OF_H[last.kind], title=f"T = {steps:,}")
        axes.plot(horizons, [steps] * len(horizons), ":", color="grey")
    for axes, ticks in zip(panels, (times, horizons), strict=False):
        if ticks[0] == ticks[-1]:  # matplotlib may warn of an axis with no length.
            axes.set_autoscalex_on(False)
            axes.set_xlim(ticks[0] / 10, ticks[0] * 10)
        elif ticks[-1] < 20 * ticks[0]:  # The labels of a short log axis run into each other.
            axes.set_xticks([], minor=True)
            axes.set_xticks(ticks, [f"{tick:,.10g}" if tick % 1 == 0 else f"{tick:.3g}" for tick in ticks])
    figure.legend(loc="outside right upper", fontsize="x-small")
    return figure
