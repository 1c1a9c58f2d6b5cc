"""The work of `run` and `control`: agents over many seeds, and the theorems that apply to them."""
