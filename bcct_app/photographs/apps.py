from django.apps import AppConfig


class PhotographsConfig(AppConfig):
    name = "bcct_app.photographs"

    def ready(self) -> None:
        from bcct_app.patients.actions.erasure import on_erasure
        from bcct_app.patients.actions.merging import on_merge
        from bcct_app.photographs.consent import keep_refusals
        from bcct_app.photographs.storing import erase_photographs

        on_erasure(erase_photographs)
        on_merge(keep_refusals)
