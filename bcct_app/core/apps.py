import gc

from django.apps import AppConfig

# At Python's own 700 or 2,000, a report on many patients spends a fifth of its time being searched
# for cycles.
NEW_OBJECTS_BETWEEN_COLLECTIONS = 10_000


class CoreConfig(AppConfig):
    name = "bcct_app.core"

    def ready(self) -> None:
        gc.set_threshold(NEW_OBJECTS_BETWEEN_COLLECTIONS)
