"""What every layer needs: checks of input, whole-or-absent files and worker processes."""
