"""The whole installation's data in one file, which either database and any later release can read.

Rows are read and written through the models as their migrations left them, not as today's code
declares them. So a backup can be made before an upgrade, and restored after one.
"""
