"""How a formula is checked: points are built from its facts in batches, climbed in floats, and certified."""
