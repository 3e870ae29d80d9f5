"""Photographs of a visit, consent to them, and measuring on them."""
