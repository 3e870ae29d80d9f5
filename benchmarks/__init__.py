"""Measurements of speed and accuracy. Run `python -m benchmarks [NAME ...]`.

A benchmark is a module here whose name has no leading underscore. Its `run()` prints its tables and
returns whether its targets were met.
"""
