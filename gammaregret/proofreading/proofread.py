"""All steps of a paper, each judged once: what has not changed since the last run comes from the cache."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from .._base import store
from .._base.files import strict_json, write_text
from .._base.supervision import Done, Heartbeat, Lost, supervised
from ..records import Finding, Options, Record
from .contexts import Site, Task
from .indices import misused_index

WITNESSES = Path(".gammaregret/witnesses/steps")
LONGEST = 30  # Seconds, for a step that nobody asked about.


def findings(
    sites: Sequence[Site], options: Options, suggests: bool, show: Callable[[int, int], None]
) -> Iterator[tuple[Site, Finding]]:
    """In the order in which they are reached. `show` hears how many of those not in the cache are done."""
    waiting: dict[Task, list[Site]] = {}
    names = _names(sites)
    for site in sites:
        if site.assumed and (slip := misused_index(site.step.latex)):
            yield site, Finding(status="suspect", why=slip.why, rank=slip.rank)
        elif site.assumed:
            yield site, Finding(status="open", why="it is a definition or a condition")
        else:
            waiting.setdefault(site.task, []).append(site)

    def key(task: Task) -> str:
        return store.digest(
            _code(), task, options.seed, options.effort * task.checked, suggests and not task.checked
        )

    def reached(task: Task, found: Finding) -> Iterator[tuple[Site, Finding]]:
        return ((site, _named(found, names[site], key(task))) for site in waiting.pop(task))

    for task in list(waiting):
        if stored := store.read(key(task)):
            fields = json.loads(stored)
            yield from reached(
                task, Finding(**fields | {"record": fields["record"] and Record(**fields["record"])})
            )
    total = len(waiting)
    for task, found, lasting in _judged(
        sorted(waiting, key=lambda task: not task.checked), options, suggests
    ):
        if lasting:
            store.write(key(task), json.dumps(asdict(found)).encode())
        yield from reached(task, found)
        show(total - len(waiting), total)


def _judged(tasks: Sequence[Task], options: Options, suggests: bool) -> Iterator[tuple[Task, Finding, bool]]:
    """With whether another run would find the same."""
    if not tasks:
        return
    from . import judging  # noqa: F401  Before the workers are forked, so that each need not import it.

    timeout = options.timeout if any(task.checked for task in tasks) else min(options.timeout, LONGEST)
    with closing(supervised(partial(_judge, options, suggests), tasks, options.workers, timeout)) as events:
        for event in events:
            if isinstance(event, Done):
                yield event.job, event.outcome, "clock" not in event.outcome.why
            elif isinstance(event, Lost):
                record = Record(id="", verdict="inconclusive", error=event.cause, details=[event.cause])
                yield (
                    event.job,
                    Finding(status="open", why=event.cause, record=record if event.job.checked else None),
                    False,
                )


def _judge(options: Options, suggests: bool, task: Task, heartbeat: Heartbeat) -> Finding:
    from .judging import finding

    heartbeat(0)
    return finding(task, options.seed, options.effort, suggests)


@cache
def _code() -> str:
    """A result holds for the code that gave it."""
    package = Path(__file__).parents[1]
    folders = ("proofreading", "theory/formulas", "theory/checking", "theory/statements")
    files = sorted(file for folder in folders for file in (package / folder).rglob("*.py"))
    text = (
        b"".join(map(Path.read_bytes, files))
        + " ".join(map(version, ("numpy", "z3-solver", "python-flint"))).encode()
    )
    return hashlib.sha256(text).hexdigest()


def _names(sites: Sequence[Site]) -> dict[Site, str]:
    """A second step on one line is `file:line.2`."""
    seen, names = Counter[str](), {}
    for site in sites:
        seen[site.name] += site.checked
        names[site] = site.name + f".{seen[site.name]}" * (seen[site.name] > 1)
    return names


def _named(found: Finding, name: str, key: str) -> Finding:
    """Its witness is saved if the LaTeX in it is enough to replay it."""
    if (record := found.record) is None:
        return found
    record, witness = replace(record, id=name, key=name), record.witness
    if witness and witness.get("subject") and record.verdict == "refuted":
        witness = {**witness, "claim": name, "subject": {**witness["subject"], "mark": key[:16]}}
        path = WITNESSES / f"{key[:16]}.json"
        write_text(path, strict_json(witness))
        record = replace(record, witness=witness, witness_file=path.as_posix())
    return replace(found, record=record)
