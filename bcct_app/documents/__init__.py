"""Reading and writing tables, charts and PDF. No Django."""
