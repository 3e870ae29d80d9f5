"""Two of her visits side by side, on a page and in a PDF."""
