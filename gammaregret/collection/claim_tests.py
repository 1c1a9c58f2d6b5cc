"""A claim as test functions that pytest builds itself, so that all it offers a test works for a claim."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest
from hypothesis import strategies as st

from .._base.text import printable
from ..records import Record
from ..theory.checking import check
from ..theory.checking.instances.engines import pilot
from ..theory.checking.witnesses.witness import claim_file
from ..theory.proof_graph import ProofGraph
from ..theory.statements import Claim
from ..theory.statements.claims import required
from .catalogue import claims_of, id_in
from .citations import proof_graph
from .shadowing import shadowed_import

CATALOGUE = pytest.StashKey[dict[Path, list[Claim]]]()
DRAWS = 50  # Tries for one instance of a strategy of dicts, which may filter.

Keep = Callable[[pytest.Item, Record, ProofGraph[str]], None]


def collect(collector: pytest.Module | pytest.Class, name: str, claim: Claim, keep: Keep) -> list[Any]:
    """The items of the claim that `collector` has under `name`. Each gives its record to `keep`."""
    if name != next((key for key, value in vars(collector.obj).items() if value is claim), name):
        return []  # A second name for a claim that has been collected.
    catalogue = collector.config.stash.setdefault(CATALOGUE, {})
    if (file := collector.path.resolve()) not in catalogue:
        catalogue[file] = claims_of(collector.module)
    test = _test(claim, isinstance(collector, pytest.Class), keep)
    # pytest names an item after an attribute of its module or class, and finds the function there.
    with _having(collector.obj, shown := printable(claim.id), test):
        items = collector.ihook.pytest_pycollect_makeitem(collector=collector, name=shown, obj=test)
    del test.__signature__, test.__test__  # -k searches the names of attributes, and `-k sign` would match.
    items = items if isinstance(items, list) else [items] if items else []
    for item in items:
        item.extra_keyword_matches.update([name, test.__name__])
        _keep_its_name(item, claim.id)
    return items


def _keep_its_name(item: Any, id: str) -> None:
    """pytest takes the name of a test to be a Python name, and an id such as `E[X] ≤ 1.5` is none."""
    if "." in id:  # Else -v prints `::` for the dot.
        item.location = (*item.location[:2], f"claim {item.name}")
    if parse := getattr(getattr(item, "_id", None), "parse", None):
        item._id = parse(item.nodeid)  # As --lf reads it back, or it is never rerun.


def _test(claim: Claim, in_class: bool, keep: Keep) -> Any:
    def test(*instance: object, request: pytest.FixtureRequest, **fixtures: object) -> None:
        item, option = request.node, request.config.option
        if clash := shadowed_import(item.path.resolve()):
            pytest.fail(printable(clash), pytrace=False)
        whole = _altered(claim, id=id_in(item.cls, claim)) if in_class else claim
        implicit = {"request": request, **({"self": instance[0]} if in_class else {})}
        fixtures |= {name: value for name, value in implicit.items() if name in wanted}
        case = _altered(claim, id=whole.id + item.name.removeprefix(printable(claim.id)), fixtures=fixtures)
        result = check(case, option.claim_seed, option.claim_effort)
        (key,), graph = proof_graph([(whole, item.path.resolve())], request.config.stash[CATALOGUE])
        keep(item, Record(**result.to_json(), file=claim_file(claim), key=key), graph)
        if not result.as_expected:
            pytest.fail(printable(str(result)), pytrace=False)

    wanted = _fixture_names(claim)
    names = dict.fromkeys([*["self"] * in_class, *wanted, "request"])
    for attribute in ("__module__", "__name__", "__qualname__", "__doc__"):
        setattr(test, attribute, getattr(claim.function, attribute, getattr(test, attribute)))
    marks = [mark for each in (claim.function, claim) for mark in getattr(each, "pytestmark", [])]
    parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
    vars(test).update(__signature__=inspect.Signature(parameters), __test__=True)
    if marks:
        vars(test).update(pytestmark=marks)
    if inspect.isfunction(inspect.unwrap(claim.function)):
        vars(test).update(__wrapped__=claim.function)  # For the file and line that pytest reports.
    return test


def _altered(claim: Claim, **changes: Any) -> Claim:
    """It keeps what decorators above `@claim`, such as `@example`, have put on the claim."""
    altered = replace(claim, **changes)
    for name, value in vars(claim).items():
        if not hasattr(Claim, name):
            vars(altered).setdefault(name, value)
    return altered


def _fixture_names(claim: Claim) -> list[str]:
    """What the function, the makers of strategies and the regimes take, and nothing else supplies."""
    makers = claim.over.values() if isinstance(claim.over, Mapping) else ()
    regimes = claim.regimes.values() if isinstance(claim.regimes, Mapping) else ()
    names = required(claim.function)
    supplied = {"rng", *(name for name in inspect.signature(claim.function).parameters if name not in names)}
    for taker in (*makers, *regimes):
        with suppress(TypeError, ValueError):  # It is a strategy, or else the checker will object.
            names += required(taker)
    names = [name for name in dict.fromkeys(names) if name not in supplied and name not in claim.growing]
    drawn = _drawn(claim) if names else None
    return [] if drawn is None else [name for name in names if name not in drawn]


def _drawn(claim: Claim) -> list[str] | None:
    """A strategy of dicts shows its keys only in an instance. If it gives none, the checker will say why."""
    if not isinstance(claim.over, st.SearchStrategy):
        return list(claim.over) if isinstance(claim.over, Mapping) else None
    with suppress(Exception, SystemExit, pytest.skip.Exception, pytest.fail.Exception):
        return list(next(pilot(claim.over, DRAWS)))
    return None


@contextmanager
def _having(owner: object, name: str, value: object) -> Iterator[None]:
    before = dict(vars(owner))
    setattr(owner, name, value)
    try:
        yield
    finally:
        if name in before:
            setattr(owner, name, before[name])
        else:
            delattr(owner, name)
