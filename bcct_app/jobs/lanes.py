"""Which jobs may wait for which. A worker runs one job at a time in each lane, side by side."""

from typing import NamedTuple


class Lane(NamedTuple):
    name: str
    # How far it gives way to the web server. Less where a person, or a lock, waits for the job.
    niceness: int
    # How long its process stays for another job, before it gives its memory back.
    idle_seconds: int = 60


PROPOSALS = Lane("proposals", niceness=2, idle_seconds=3600)
IMPORTS = Lane("imports", niceness=5)
REGRADING = Lane("regrading", niceness=5)
DOWNLOADS = Lane("downloads", niceness=8)
FOLDERS = Lane("folders", niceness=10)
TRAINING = Lane("training", niceness=10)
OTHER = Lane("other", niceness=5)

# Every task, by the path that its jobs store.
LANES = {
    "bcct_app.photographs.proposals.store_proposal": PROPOSALS,
    "bcct_app.exchange.tasks.check": IMPORTS,
    "bcct_app.exchange.tasks.store": IMPORTS,
    "bcct_app.exchange.tasks.undo": IMPORTS,
    "bcct_app.training.activation.rescore": REGRADING,
    "bcct_app.downloads.tasks.make": DOWNLOADS,
    "bcct_app.photographs.backlog.take_turn": FOLDERS,
    "bcct_app.photographs.evidence.make_report": TRAINING,
    "bcct_app.training.parallel_folds.help_with": TRAINING,
    "bcct_app.training.sharing.help_with": TRAINING,
    "bcct_app.training.tasks.compare": TRAINING,
    "bcct_app.training.tasks.evaluate": TRAINING,
    "bcct_app.training.tasks.train": TRAINING,
}


def lane_of(task: str) -> Lane:
    return LANES.get(task, OTHER)
