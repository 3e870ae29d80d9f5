"""The development mode. It stands outside `bcct_app` so that no wheel or image contains it."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
REFUSED = 2  # The server's exit status when no edit would help.
