"""The Celery application. Its one task is in `bcct_app.jobs.queue`."""

import os

from celery import Celery
from django.conf import settings

# Celery would prefer this variable to any setting, even in the demonstration.
if settings.DEMO:
    os.environ.pop("CELERY_BROKER_URL", None)

app = Celery("bcct", fixups=[])
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_transport_options=settings.BROKER_TRANSPORT_OPTIONS,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # The job row holds the result and drives every retry.
    task_ignore_result=True,
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
if "data_folder_in" in settings.BROKER_TRANSPORT_OPTIONS:
    app.conf.broker_transport = "bcct_app.jobs.folder_transport:Transport"
