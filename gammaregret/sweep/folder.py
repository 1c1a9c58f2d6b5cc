"""A sweep's folder: plan.json says whose it is, and results.jsonl gains a line as each cell ends."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from .._base import limits
from .._base.errors import InputError
from .._base.files import Json, read_at_most, read_json, require_writable, strict_json, write_text
from .migration import migrate
from .plan import Cell, Plan

FILES = ("results.jsonl", "results.csv", "exponents.json", "regret.png")
_LOST = "every worker that ran this cell died"  # An error that older folders hold, and that is no result.


class Folder:
    def __init__(self, path: Path, plan: Plan):
        self._path, self.plan, self._log = path, plan, path / "results.jsonl"
        self.rows: dict[Cell, Json] = {}
        self.notes: list[str] = []

    @contextmanager
    def opened(self) -> Iterator[Self]:
        if self._path.exists() and not self._path.is_dir():
            raise InputError(f"--out must be a folder, and {self._path} is a file")
        for name in (*FILES, "plan.json", ".lock"):
            require_writable(self._path / name)
        try:
            lock = FileLock(self._path / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"another sweep is writing to {self._path}") from None
        with lock:
            stored, (rows, whole) = self._stored_plan(), self._stored_rows()
            self.plan, self.rows, self.notes = migrate(stored, self.plan, rows)
            if not whole or self.rows != rows:
                write_text(self._log, "".join(map(_line, self.rows.values())))
            yield self

    def append(self, row: Json) -> None:
        with self._log.open("a", encoding="utf-8") as log:
            log.write(_line(row))
        self.rows[Cell.from_json(row)] = row

    def _stored_plan(self) -> Json:
        file, ours = self._path / "plan.json", self.plan.to_json()
        if not file.exists():
            if found := [name for name in FILES if (self._path / name).exists()]:
                raise InputError(f"{self._path} holds a {found[0]} of no known plan: choose another --out")
            write_text(file, strict_json(ours))
        try:
            theirs = dict(read_json(file))
        except (ValueError, TypeError) as error:
            cause = f", as {error}" * isinstance(error, InputError)
            raise InputError(f"{file} is not the plan of a sweep{cause}: choose another --out") from None
        del ours["random_ties"]
        theirs.setdefault("imports", ours.get("imports"))  # Older folders lack it.
        names = dict.fromkeys(["sha256", "imports"], "MDP files or agent files")
        if changed := {names.get(key, key): key for key in ours if ours[key] != theirs.get(key)}:
            raise InputError(
                f"{self._path} holds the results of another plan, with other {' and '.join(changed)}: "
                "choose another --out"
            )
        return theirs

    def _stored_rows(self) -> tuple[dict[Cell, Json], bool]:
        """They are not whole without a last line that was cut short, or the rows of lost workers."""
        try:
            content = read_at_most(self._log, limits.RESULTS_BYTES) if self._log.exists() else b""
        except InputError as error:
            raise InputError(f"{self._log}: {error}") from None
        *lines, cut_short = content.split(b"\n")
        rows = {}
        for number, line in enumerate(lines, 1):
            try:
                if line.strip() and (row := _result(line))["error"] != _LOST:
                    rows[Cell.from_json(row)] = row
            except (ValueError, TypeError, KeyError, RecursionError):
                raise InputError(
                    f"{self._log}, line {number}, is no result: delete it to run it again"
                ) from None
        return rows, not cut_short and len(rows) == len(lines)


def _line(row: Json) -> str:
    return json.dumps(row, allow_nan=False) + "\n"


def _result(line: bytes) -> Json:
    """It has a regret or an error, and not both."""
    match row := json.loads(line):
        case {"regret": None, "error": str()}:
            return dict(row)
        case {"regret": float() | int() as regret, "error": None} if abs(regret) <= limits.STEPS:
            if isinstance(row.get("absorbed_at"), int | None):
                return dict(row)
    raise ValueError
