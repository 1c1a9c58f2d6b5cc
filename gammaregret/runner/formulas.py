"""Checking one formula that stands in no file."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from ..records import Options, Record, Report
from ..theory.checking import check
from ..theory.proof_graph import Lemma, ProofGraph
from ..theory.statements import Claim, formula

ID = "formula"


def written_formula(statement: str, given: Sequence[str], id: str = ID) -> Claim:
    """Its witnesses are marked, so that those of another formula do not replace them."""
    claim = formula(id, statement, given)
    mark = hashlib.sha256(ascii([statement, *given]).encode()).hexdigest()[:16]
    return replace(claim, subject={**(claim.subject or {}), "mark": mark})


def check_formula(claim: Claim, options: Options) -> Report:
    record = Record(**check(claim, options.seed, options.effort).to_json(), key=claim.id)
    return Report(options, graph=ProofGraph({claim.id: Lemma(claim.id, ())})).with_records([record])
