from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "bcct_app.operations"

    def ready(self) -> None:
        from bcct_app.jobs.recovery import regularly
        from bcct_app.operations.backups.automatic import delete_expired

        regularly(delete_expired)
