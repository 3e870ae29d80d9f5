"""Secrets that are shown once and stored only as a hash."""

import hashlib
import secrets


def generate() -> str:
    return secrets.token_urlsafe(32)


def digest(token: str) -> str:
    # 256 random bits cannot be guessed, so a slow password hash would add nothing.
    return hashlib.sha256(token.encode()).hexdigest()
