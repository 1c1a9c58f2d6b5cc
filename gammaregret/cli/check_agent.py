"""Checking a user's agent from the command line."""

import sys
from contextlib import redirect_stdout
from typing import Any

from rich.console import Console

from ..collection.agents import named_agent
from ..records import Record
from ..reports.tables import informative, print_details
from ..theory.agent_checks import check_agent
from ..theory.agent_checks.witnesses import with_subject


def check_named(spec: str, like: str | None, **options: Any) -> Record:
    reference = None if like is None else named_agent(like)
    agent = named_agent(spec)  # Last, so that its folder's imports stay in force.
    with redirect_stdout(sys.stderr):
        result = check_agent(agent, like=reference, **options)
    return Record(**with_subject(result, agent=spec, like=like).to_json())


def print_check(console: Console, row: Record) -> None:
    print_details(console, row, brief=True)
    if row.verdict == "survived":
        console.print(f"  {informative(row)} instances were informative.")
    if row.verdict == "survived" and row.id.endswith("/protocol"):
        console.print("  Only the protocol was checked: add --like or --optimistic to check what it learns.")
