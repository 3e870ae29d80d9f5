from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from bcct_app.accounts.models import User
from bcct_app.clinical.consensus import Level, Majority, Spread
from bcct_app.core.access import CLINICIANS
from bcct_app.core.models import Public, one_of
from bcct_app.panels.scales import CHANGE, HARRIS, Scale
from bcct_app.patients.models import NAME_LENGTH, Visit
from bcct_app.patients.visibility import OfVisitQuerySet

MOST_CASES = 2000
MOST_RATERS = 100
MOST_ROUNDS = 9

_HARRIS_CHOICES = list(HARRIS.answers.items())


class State(models.TextChoices):
    DRAFT = "draft", "Not started"
    RUNNING = "running", "In progress"
    FINISHED = "finished", "Finished"
    ABANDONED = "abandoned", "Abandoned"


class Panel(Public):
    """Its rule and its cases are fixed before anyone has seen an answer."""

    name = models.CharField(
        max_length=NAME_LENGTH,
        unique=True,
        error_messages={"unique": "Another panel has that name. Choose a different one."},
    )
    majority = models.CharField(
        max_length=20,
        choices=[(each.value, each.label) for each in Majority],
        default=Majority.MORE_THAN_HALF.value,
    )
    fewest_ratings = models.PositiveSmallIntegerField(
        default=3, validators=[MinValueValidator(1), MaxValueValidator(MOST_RATERS)]
    )
    most_rounds = models.PositiveSmallIntegerField(
        default=2, validators=[MinValueValidator(1), MaxValueValidator(MOST_ROUNDS)]
    )
    # The visit label that a change panel compares with, which never changes. Others have none.
    baseline_label = models.CharField(max_length=NAME_LENGTH, blank=True, default="")
    state = models.CharField(max_length=10, choices=State.choices, default=State.DRAFT)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            one_of("majority", Majority, name="panel_majority"),
            models.CheckConstraint(
                condition=Q(state__in=["draft", "running"], ended_at=None)
                | Q(state__in=["finished", "abandoned"], ended_at__isnull=False),
                name="panel_state",
            ),
            models.CheckConstraint(
                condition=Q(fewest_ratings__gte=1, most_rounds__gte=1), name="panel_limits"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("panel", args=[self.public_id])

    @property
    def is_change(self) -> bool:
        """Whether it asks for the change from a baseline, and not for Harris grades."""
        return bool(self.baseline_label)

    @property
    def scale(self) -> Scale:
        return CHANGE if self.is_change else HARRIS

    @property
    def open_round(self) -> "Round | None":
        return self.rounds.filter(closed_at=None).first()

    @property
    def takes_cases(self) -> bool:
        """Files may come one rater at a time, and the first need not name everyone.

        Until round 1 closes, no answer has been shown that could sway the choice.
        """
        imported = Rating.objects.filter(round__panel=self, is_imported=True)
        is_gathering = imported.filter(round__number=1, round__closed_at=None).exists()
        return self.state == State.DRAFT or is_gathering

    def consensus(self, spread: Spread) -> Level | None:
        return spread.consensus(Majority(self.majority), self.fewest_ratings)


class CaseQuerySet(OfVisitQuerySet["Case"]):
    def live(self) -> "CaseQuerySet":
        return self.filter(withdrawn_at=None)

    def undecided(self) -> "CaseQuerySet":
        """Those that the open round asks about, or that the next one would."""
        return self.live().filter(agreed_in=None)


class Case(Public):
    """A visit before one panel, under a number that says nothing about it."""

    panel = models.ForeignKey(Panel, models.CASCADE, related_name="cases")
    visit = models.ForeignKey(Visit, models.CASCADE, related_name="panel_cases")
    # Before a change panel, the earlier visit of hers that it is compared with.
    baseline = models.ForeignKey(Visit, models.CASCADE, null=True, blank=True, related_name="+")
    number = models.PositiveIntegerField()
    agreed_in = models.PositiveSmallIntegerField(null=True, blank=True)  # A round's number.
    # What finishing set on the visit, and what the visit held until then, by its field names.
    written = models.JSONField(default=dict)
    replaced = models.JSONField(default=dict)
    withdrawn_at = models.DateTimeField(null=True, blank=True)

    objects = CaseQuerySet.as_manager()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["panel", "number"], name="one_case_number"),
            models.UniqueConstraint(
                fields=["panel", "visit"], condition=Q(withdrawn_at=None), name="one_case_per_visit"
            ),
            models.CheckConstraint(
                condition=Q(baseline=None) | Q(written={}), name="a_pair_writes_nothing"
            ),
            models.CheckConstraint(
                condition=~Q(baseline=F("visit")) | Q(withdrawn_at__isnull=False),
                name="a_pair_is_two_visits",
            ),
        ]

    def __str__(self) -> str:
        return f"Case {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("panel_case", args=[self.public_id])


class Rater(Public):
    """A seat on one panel. Without an account nobody can sign in to it."""

    panel = models.ForeignKey(Panel, models.CASCADE, related_name="raters")
    name = models.CharField(max_length=NAME_LENGTH)
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="seats")
    # Not a key: accepting an invitation starts by deleting it.
    invitation = models.UUIDField(null=True, blank=True, unique=True)
    left_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["panel", "name"], name="one_rater_name"),
            models.UniqueConstraint(fields=["panel", "user"], name="one_seat_per_account"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def can_open_records(self) -> bool:
        """Whether another of their roles would let them look a patient up."""
        return self.user is not None and not self.user.roles.isdisjoint(CLINICIANS)


class Round(Public):
    panel = models.ForeignKey(Panel, models.CASCADE, related_name="rounds")
    number = models.PositiveSmallIntegerField()
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["panel", "number"], name="one_round_number"),
            models.UniqueConstraint(
                fields=["panel"], condition=Q(closed_at=None), name="one_open_round"
            ),
        ]

    def __str__(self) -> str:
        return f"Round {self.number}"


class Unblinding(models.Model):
    """That someone was shown who a panel's cases are, at one stage of it."""

    panel = models.ForeignKey(Panel, models.CASCADE, related_name="unblindings")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    rounds_opened = models.PositiveSmallIntegerField()
    was_open = models.BooleanField()  # The last of those rounds.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["panel", "user", "rounds_opened", "was_open"], name="one_unblinding"
            )
        ]

    def __str__(self) -> str:
        return f"Unblinding {self.pk}"


class RatingQuerySet(models.QuerySet["Rating"]):
    def revealed(self) -> "RatingQuerySet":
        """Those of closed rounds: the only ones that anyone but their own rater may read."""
        return self.filter(round__closed_at__isnull=False)

    def answered(self) -> "RatingQuerySet":
        """Those with an answer to the question that decides the consensus."""
        return self.exclude(grade="", change="")

    def complete(self) -> "RatingQuerySet":
        return self.exclude(Q(grade="") | Q(scar="") | Q(colour=""), change="")


class Rating(models.Model):
    """One rater's answers about one case in one round. An empty one has not been given."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="ratings")
    case = models.ForeignKey(Case, models.CASCADE, related_name="ratings")
    rater = models.ForeignKey(Rater, models.RESTRICT, related_name="ratings")
    grade = models.CharField(max_length=15, blank=True, choices=_HARRIS_CHOICES)
    scar = models.CharField(max_length=15, blank=True, choices=_HARRIS_CHOICES)
    colour = models.CharField(max_length=15, blank=True, choices=_HARRIS_CHOICES)
    change = models.CharField(
        max_length=15, blank=True, default="", choices=list(CHANGE.answers.items())
    )
    is_imported = models.BooleanField(default=False)

    objects = RatingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["round", "case", "rater"], name="one_rating"),
            *(
                one_of(question, ["", *scale.answers], name=f"rating_{question}")
                for scale in (HARRIS, CHANGE)
                for question in scale.questions
            ),
            models.CheckConstraint(
                condition=Q(change="") | Q(grade="", scar="", colour=""), name="rating_on_one_scale"
            ),
        ]

    def __str__(self) -> str:
        return f"Rating {self.pk}"

    @property
    def answers(self) -> dict[str, str]:
        scale = CHANGE if self.change else HARRIS
        return {question: getattr(self, question) for question in scale.questions}
