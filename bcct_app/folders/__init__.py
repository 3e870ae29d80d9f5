"""Storing a folder of photographs, whose names say whose they are.

`planning` reads the names and stores nothing. `loading` then stores one file at a time. The page
and the command share both, and neither keeps a name or an uncropped picture.
"""
