"""One folder for each source of claims."""
