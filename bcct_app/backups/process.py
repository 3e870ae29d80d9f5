"""The process that a worker starts for a nightly backup."""

import django

from bcct_app.jobs import processes

if __name__ == "__main__":
    processes.die_with_parent()
    django.setup()
    from bcct_app.backups import nightly

    nightly.back_up()
