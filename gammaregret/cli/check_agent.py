"""Checking a user's agent from the command line, and replaying what that found."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from rich.console import Console

from .._base.errors import InputError
from ..algorithms import Agent
from ..collection.agents import agent_file, named_agent
from ..reports.tables import Row, informative, print_details
from ..theory.agent_checks import check_agent
from ..theory.agent_checks.witnesses import replay_on, with_subject
from ..theory.checking import Result, Witness
from ..theory.checking.witnesses.codec import decode


def check_named(spec: str, like: str | None, **options: Any) -> Row:
    reference = None if like is None else named_agent(like)
    agent = named_agent(spec)  # Last, so that its folder's imports stay in force.
    with redirect_stdout(sys.stderr):
        result = check_agent(agent, like=reference, **options)
    return with_subject(result, agent=spec, like=like).to_json()


def print_check(console: Console, row: Row) -> None:
    print_details(console, row, brief=True)
    if row["verdict"] == "survived":
        console.print(f"  {informative(row)} instances were informative.")
    if row["verdict"] == "survived" and row["id"].endswith("/protocol"):
        console.print("  Only the protocol was checked: add --like or --optimistic to check what it learns.")


def replay_agent(witness: Witness, agent: str | None, like: str | None) -> Result:
    """The names on the command line take the place of those in the witness."""
    kept = witness.subject or {}
    reference = named_agent(like) if like else _kept(witness, kept.get("like"), "--like")
    checked = named_agent(agent) if agent else _kept(witness, kept.get("agent"), "--agent")
    if checked is None:
        raise InputError(
            f"{witness.path} is from check_agent, and holds no agent that has a name in a file: "
            "give one with --agent FILE::NAME, or call check_agent again, which tries this first"
        )
    with redirect_stdout(sys.stderr):
        return replay_on(checked, reference, witness)


def _kept(witness: Witness, address: Any, option: str) -> Agent | None:
    """A path starts from where the check ran, which is usually a folder above the witness."""
    if not isinstance(address, str):
        return decode(address)  # type: ignore[no-any-return]
    folders = [Path.cwd(), *(witness.path or Path()).resolve().parents]
    for folder in folders:
        if (file := agent_file(address, folder)) and file.exists():
            return named_agent(address, folder)
    if agent_file(address):
        raise InputError(f"{witness.path} is a witness of {address}: say where that is with {option}")
    return named_agent(address)
