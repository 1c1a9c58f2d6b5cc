"""Whether what a call of a function claim shows belongs to the mathematics or to floating point."""
