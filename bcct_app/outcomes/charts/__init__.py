"""A report's charts. Each is worked out once, for a page to draw as SVG and a PDF as a picture."""
