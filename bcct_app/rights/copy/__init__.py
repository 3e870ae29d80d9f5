"""The copy of everything about her: a page that she can read, the same as JSON, and photographs.

`holdings` says what is hers, `contents` and `events` what is told of it, and `archive` writes it.
"""
