"""The product's settings, pointed at a throwaway folder and never at a real installation."""

import atexit
import os
import shutil
import tempfile

os.environ["BCCT_DATA_DIR"] = tempfile.mkdtemp(prefix="bcct-tests-")
atexit.register(shutil.rmtree, os.environ["BCCT_DATA_DIR"], ignore_errors=True)
os.environ["DATABASE_URL"] = os.environ.get("BCCT_TEST_DATABASE_URL", "")
for variable in list(os.environ):
    if variable.startswith(("BCCT_BACKUP_", "BCCT_OIDC_")):
        del os.environ[variable]
for variable in ("CELERY_BROKER_URL", "BCCT_DEMO", "BCCT_URL"):
    os.environ.pop(variable, None)

from bcct_app.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or each test client would scan the static files.
if os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": f"test_bcct_{os.getpid()}"}  # noqa: F405
