"""What becomes of each step of a paper: it is ticked, suspect or open, or with a hint it gets a verdict."""
