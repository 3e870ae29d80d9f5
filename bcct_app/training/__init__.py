"""Training, evaluating and comparing models on the unit's reference grades, and activating them."""
