"""Proofs of formulas, for every value and every length that their facts allow.

`translating/` turns trees into terms, and says what must hold for them to be defined. A module of `rules/`
turns a goal into simpler goals. A module of `laws/` offers true statements about the parts of a goal, from
which z3 may deduce it (`algebra.py`). `search.py` tries them in turn, and `prover.py` is the way in.
"""
