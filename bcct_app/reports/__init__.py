"""A report as blocks of text, tables and charts, for a page or a PDF."""
