"""True statements about the atoms of a goal. Each is a function that yields `Lemma`s."""
