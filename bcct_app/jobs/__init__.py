"""Background work. The job's row is the truth; the broker only carries its id."""
