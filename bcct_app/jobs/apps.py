from django.apps import AppConfig


class JobsConfig(AppConfig):
    name = "bcct_app.jobs"

    def ready(self) -> None:
        from bcct_app.accounts import tidying
        from bcct_app.audit import trail
        from bcct_app.jobs import recovery

        # The apps below this one cannot register their own chores.
        recovery.regularly(tidying.clear_expired)
        recovery.regularly(trail.catch_up)
