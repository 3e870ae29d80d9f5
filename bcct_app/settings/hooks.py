"""Where an app takes part in the work of an app below it. `core.hooks` runs these, in order."""

from typing import Literal, NamedTuple

HOOKS = {
    # (patient) For what no cascading key reaches. It runs while her rows still exist.
    "erasure": [
        "bcct_app.photographs.storing.erase_photographs",
        "bcct_app.folders.batches.discard_all",
        "bcct_app.exchange.uploads.discard_all",
        "bcct_app.exchange.erasure.forget_former_values",
        "bcct_app.exchange.erasure.forget_file_names",
        "bcct_app.api.idempotency.blank_replies",
        "bcct_app.downloads.keeping.discard_all",
    ],
    # (name) A variable is being deleted with its values. For any copies of them.
    "variable_erased": [
        "bcct_app.exchange.erased_variables.forget_copies",
        "bcct_app.api.idempotency.blank_replies_holding",
        "bcct_app.downloads.keeping.discard_all",
    ],
    # (actor, duplicate, into) For rows that cannot simply be pooled. No row has moved yet.
    "merge": [
        "bcct_app.photographs.consent.keep_refusals",
        "bcct_app.follow_up.endings.keep_one",
    ],
    # (actor, duplicate, into) Two entries of a list become one. Raising Conflict stops that.
    "term_merge": ["bcct_app.follow_up.schedules.follow_merge"],
    # (term) Yields each row, other than a patient's, that keeps an entry in its list when the
    # import that added it is undone.
    "term_uses": ["bcct_app.follow_up.schedules.of_term"],
    # (visit, other) Yields a Clash for each thing that keeps two visits from becoming one.
    "visit_clashes": [
        "bcct_app.panels.provenance.cases_in_common",
        "bcct_app.panels.pairs.one_pair",
    ],
    # (assessment, patient) Yields a sentence for what a person must confirm before it moves to
    # her. She is unsaved if she is new.
    "move_queries": ["bcct_app.photographs.moving.queries"],
    # (assessment) Yields a sentence for what would go to another patient with it, or stay behind.
    "move_notes": ["bcct_app.photographs.moving.notes"],
    # (actor, assessment, former_patient, reason) It has moved to another patient, and is saved.
    # Raising Conflict takes the move back.
    "moved": [
        "bcct_app.panels.pairs.refuse_two_women",
        "bcct_app.photographs.moving.bring_marked_photograph",
    ],
    # (assessment) Its landmarks are new, changed or removed, and are saved.
    "marked": ["bcct_app.photographs.measured.link"],
    # (user, visit) Yields each study for which they have to stay blind to the visit's markings.
    "blind_to": ["bcct_app.studies.blinding.queues_holding"],
    # (invitation) Yields a sentence about the seat that a link is for, if it is this app's. Only
    # such a link offers "I have an account".
    "seat_offered": [
        "bcct_app.panels.raters.seat_offered",
        "bcct_app.studies.observers.seat_offered",
    ],
    # (invitation, user) In the transaction that uses up a one-time link. The account may be an old
    # one, with other seats. Raising Conflict leaves the link usable.
    "acceptance": [
        "bcct_app.panels.raters.seat_account",
        "bcct_app.studies.observers.seat_account",
    ],
    # () Yields the name of each centre to which an account or a key can be limited.
    "centres": ["bcct_app.patients.terms.centre_names"],
    # () Quick tidying, which every worker does every few seconds.
    "heartbeat": [
        "bcct_app.accounts.tidying.clear_expired",
        "bcct_app.audit.trail.catch_up",
        "bcct_app.patients.sync.settle",
        "bcct_app.folders.batches.discard_old",
        "bcct_app.exchange.uploads.discard_old",
        "bcct_app.training.tidying.discard_unwanted_folds",
        "bcct_app.api.idempotency.discard_old",
    ],
    # () Long work that comes round by the clock. Every worker offers it a turn every few seconds,
    # in a thread that nothing else needs.
    "timetable": ["bcct_app.backups.schedule.back_up_if_due"],
    # () Yields a warning for an administrator's home page.
    "upkeep": ["bcct_app.backups.status.warnings"],
    # () Removing what nothing owns any more. The web server and every worker do it every few
    # seconds, perhaps at the same time.
    "sweep": [
        "bcct_app.core.drafts.sweep",
        "bcct_app.downloads.keeping.sweep",
        "bcct_app.jobs.running.discard_abandoned",
        "bcct_app.audit.backlog.discard_old_drafts",
        "bcct_app.photographs.files.sweep",
        "bcct_app.photographs.unowned.sweep_now_and_then",
        "bcct_app.backups.automatic.delete_expired",
        "bcct_app.patients.fragments.overwrite",
    ],
}


class Key(NamedTuple):
    """What becomes of a row that refers to a patient, a visit or an assessment."""

    # When she is erased. A row that is "unlinked" must hold nothing about her.
    erasure: Literal["deleted", "unlinked"]
    # When what it refers to is merged into another.
    merging: Literal["moved", "deleted"]
    # When the import that stored what it refers to is undone, if the row came later.
    undo: Literal["blocks", "allows"]


# Every foreign key to one of the three. A test fails if one is missing.
PATIENT_KEYS = {
    # An import's own fingerprints notice a later visit, operation or change of identifier.
    "patients.Visit.patient": Key(erasure="deleted", merging="moved", undo="allows"),
    "patients.Operation.patient": Key(erasure="deleted", merging="moved", undo="allows"),
    "patients.FormerIdentifier.patient": Key(erasure="deleted", merging="moved", undo="allows"),
    "patients.Assessment.visit": Key(erasure="deleted", merging="moved", undo="blocks"),
    "patients.Prediction.assessment": Key(erasure="deleted", merging="moved", undo="allows"),
    "photographs.Consent.patient": Key(erasure="deleted", merging="moved", undo="blocks"),
    "photographs.Photograph.visit": Key(erasure="deleted", merging="moved", undo="blocks"),
    "photographs.MarkedPhotograph.assessment": Key(
        erasure="deleted", merging="moved", undo="allows"
    ),
    "exchange.ImportedRow.assessment": Key(erasure="deleted", merging="moved", undo="allows"),
    "exchange.ImportedPatient.patient": Key(erasure="deleted", merging="moved", undo="allows"),
    "panels.Case.baseline": Key(erasure="deleted", merging="moved", undo="blocks"),
    "panels.Case.visit": Key(erasure="deleted", merging="moved", undo="blocks"),
    "studies.Reading.assessment": Key(erasure="deleted", merging="moved", undo="blocks"),
    "follow_up.Ending.patient": Key(erasure="deleted", merging="moved", undo="blocks"),
    "rights.Extension.patient": Key(erasure="deleted", merging="moved", undo="blocks"),
    "training.Exclusion.patient": Key(erasure="deleted", merging="moved", undo="blocks"),
    "training.Case.assessment": Key(erasure="deleted", merging="moved", undo="blocks"),
}
