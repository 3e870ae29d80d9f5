from django.apps import AppConfig
from django.db.models.signals import post_migrate

from bcct_app.grading import two_cohort


class GradingConfig(AppConfig):
    name = "bcct_app.grading"

    def ready(self) -> None:
        post_migrate.connect(two_cohort.activate_in_a_new_installation, sender=self)
