from django.apps import AppConfig


class BackupsConfig(AppConfig):
    name = "bcct_app.backups"

    def ready(self) -> None:
        from bcct_app.backups.automatic import delete_expired
        from bcct_app.jobs.recovery import regularly

        regularly(delete_expired)
