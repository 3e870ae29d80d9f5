"""On PostgreSQL, a write such as an import can be under way while the active list changes."""

SCRIPT = """
import threading
from django.db import transaction
from bcct_app.jobs import attempts
from bcct_app.training import activation
from tests.factories import ACTOR, assess, fresh, model

new = model()

def activate():
    attempts.run(attempts.claim(activation.change_active_list(actor=ACTOR, models=[new]).pk))

with transaction.atomic():
    imported = assess()
    (rescoring := threading.Thread(target=activate)).start()
    while not Job.objects.filter(state="succeeded").exists():
        if any(job.progress.message.startswith("Waiting") for job in Job.objects.all()):
            break
rescoring.join()
print(imported.prediction.model.name, fresh(imported).prediction.model.name)
"""


def test_rescoring_reaches_what_was_being_saved_as_the_list_changed(
    installation, migrated_postgresql_url
):
    installation.environment["DATABASE_URL"] = migrated_postgresql_url
    assert installation.python(SCRIPT) == "published-rule osvm-1"
