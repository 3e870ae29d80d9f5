"""Where this installation keeps its data, and where it is reached."""

import environ
from django.http.request import split_domain_port

from bcct_app import installation

env = environ.Env()

DEMO = env.bool("BCCT_DEMO", default=False)
TIME_ZONE = installation.time_zone(env.str("BCCT_TIME_ZONE", default=""))
PROPOSALS = installation.switch("BCCT_PROPOSALS", default=True)

# Data

DATA_DIR = installation.data_folder(env.str("BCCT_DATA_DIR", default=""), demo=DEMO)
SECRET_KEY = installation.secret_key(env.str("BCCT_SECRET_KEY", default=""), DATA_DIR)

# The demonstration ignores the unit's servers, so that invented patients never reach them.
_database_url = "" if DEMO else env.str("DATABASE_URL", default="")
_broker_url = "" if DEMO else env.str("CELERY_BROKER_URL", default="")
DATABASES = {"default": installation.database(_database_url, DATA_DIR)}
BROKER_URL, BROKER_TRANSPORT_OPTIONS = installation.broker(_broker_url, DATA_DIR)

MEDIA_ROOT = DATA_DIR / "files"  # No URL serves it.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000  # An import's page has two for each column of its file.
FILE_UPLOAD_HANDLERS = [
    "bcct_app.core.uploads.InMemoryIfNeedBe",
    "django.core.files.uploadhandler.TemporaryFileUploadHandler",
]
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

# Address

_address = installation.address(env.str("BCCT_URL", default=""))
PUBLIC_URL = _address.geturl() if _address else ""
# Our web server speaks no TLS, so an https address means that a proxy stands in front of it.
BEHIND_PROXY = PUBLIC_URL.startswith("https:")

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _address:
    ALLOWED_HOSTS.append(split_domain_port(_address.netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_SSL_HOST = _address.netloc

SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = BEHIND_PROXY
SECURE_REDIRECT_EXEMPT = [r"^health/$"]  # A container's health check comes from inside.
SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60 if BEHIND_PROXY else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = BEHIND_PROXY
