"""From LaTeX to a formula: tokens → syntax → a survey of the names → trees with shapes → facts and ranges."""
