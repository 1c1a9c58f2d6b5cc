"""Results for people and programs: tables, JSON, figures and the HTML report."""
