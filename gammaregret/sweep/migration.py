"""Folders from the time when `QLearning` and `HasseltDoubleQ` broke ties toward action 0 by default.

At first `q-learning` and `hasselt` did so too, and plan.json had no `random_ties`. Such a folder goes on with
those ties. A user's agent that is built on the two classes cannot be given them. So if it has cells to run,
its old rows, which lack `absorbed_at`, get another name, and their cells run again.
"""

import re
from dataclasses import replace

from .._base.files import Json
from .plan import Cell, Plan

BUILT_ON_THEM = re.compile(rb"\b(QLearning|HasseltDoubleQ|AGENTS)\b")
RENAMED = "{} (with ties toward action 0)"


def migrate(stored: Json, plan: Plan, rows: dict[Cell, Json]) -> tuple[Plan, dict[Cell, Json], list[str]]:
    """The plan to run, the rows to keep, and what to tell the user."""
    notes = []
    shipped = [spec for spec in plan.agents if spec.partition(":")[0].strip() in ("q-learning", "hasselt")]
    if shipped and stored.get("random_ties") is not True:
        specs = {spec: f"{spec}{',' if ':' in spec else ':'}random_ties=false" for spec in shipped}
        plan = replace(plan, sources=replace(plan.sources, specs=tuple(specs.items())))
        notes.append(
            "An earlier version began this folder, so q-learning and hasselt break ties toward action 0 in "
            "all its cells. In a new --out they break them at random."
        )
    if any(BUILT_ON_THEM.search(code) for _, code in plan.sources.files):
        unfinished = {cell.agent for cell in plan.cells() if "::" in cell.agent and cell not in rows}
        old = {cell for cell, row in rows.items() if cell.agent in unfinished and "absorbed_at" not in row}
        kept = [row | {"agent": RENAMED.format(c.agent)} if c in old else row for c, row in rows.items()]
        rows = {Cell.from_json(row): row for row in kept}
        notes += [
            f"QLearning now breaks ties at random, so {len(old):,} cells of your agents ran again. Their old "
            f"rows stay in results.jsonl, as '{RENAMED.format('…')}'."
        ] * bool(old)
    return plan, rows, notes
