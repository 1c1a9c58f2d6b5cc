"""Other arithmetics in which a claim can run: unbounded integers, wide numbers, and directed rounding."""
