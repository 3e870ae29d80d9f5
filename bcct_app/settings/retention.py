"""How long a patient's record is kept before it is reviewed. See docs/her-rights.md."""

import os

from bcct_app import installation

RETENTION_YEARS = None
if os.environ.get("BCCT_RETENTION_YEARS", "").strip():
    RETENTION_YEARS = installation.whole_number(
        "BCCT_RETENTION_YEARS", default=0, least=1, most=100
    )
