"""What a write does when another, such as a long import, holds the lock that it needs.

A worker or a command waits. A web request must not keep its thread from the readers, so it gives up
within seconds, and is answered "busy".
"""

from bcct_app.core.busy.waiting import (
    MESSAGE,
    MOST_WAITING,
    RETRY_SECONDS,
    Busy,
    is_cause_of,
    waiting_briefly,
    without_waiting,
)

__all__ = [
    "MESSAGE",
    "MOST_WAITING",
    "RETRY_SECONDS",
    "Busy",
    "is_cause_of",
    "waiting_briefly",
    "without_waiting",
]
