"""Pictures in, proposed points and measured colours out. No Django.

SciPy and scikit-image take a second to load, so import `proposing` and `colour` only when needed.
"""
