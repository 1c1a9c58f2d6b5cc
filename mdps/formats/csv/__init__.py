"""Edge lists in CSV files."""
