"""A trial's central review: blind reading queues, and how far their observers agree."""
