"""From an instance that fails to a file that a reader can check."""
