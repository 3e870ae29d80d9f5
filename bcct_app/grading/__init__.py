"""Model versions and the active list: measures in, grade out. It knows no patient."""
