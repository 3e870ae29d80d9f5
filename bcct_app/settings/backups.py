"""Where backups go, and who can read them. docs/backups.md gives the reasons."""

import os
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from bcct_app.settings.hosting import DEMO


def _recipient(text: str) -> str:
    """No error quotes the value, which may be a secret pasted by mistake."""
    if not text:
        return ""
    if "AGE-SECRET-KEY" in text.upper():
        raise ImproperlyConfigured(
            "BCCT_BACKUP_RECIPIENT holds a private key, which must not be on the server. "
            "Make a new pair with age-keygen, and give only its public key, which begins age1."
        )
    import pyrage

    try:
        return str(pyrage.x25519.Recipient.from_str(text.strip()))
    except (pyrage.RecipientError, UnicodeError):
        raise ImproperlyConfigured(
            "BCCT_BACKUP_RECIPIENT must be one age public key: 62 characters that begin age1. "
            "Copy it again from `age-keygen -y KEYFILE`."
        ) from None


def _folder(text: str) -> Path | None:
    """It is not looked at here, since a share that is away must not stop the clinic."""
    if not text:
        return None
    if not text.startswith(("/", "~/")):  # Each process has a working folder of its own.
        raise ImproperlyConfigured(
            "BCCT_BACKUP_DIR must be a whole path, such as /mnt/backups/bcct."
        )
    return Path(text).expanduser()


BACKUP_RECIPIENT = _recipient(os.environ.get("BCCT_BACKUP_RECIPIENT", ""))
# The demonstration, and so the development mode, must never touch the unit's backups.
BACKUP_DIR = None if DEMO else _folder(os.environ.get("BCCT_BACKUP_DIR", ""))
