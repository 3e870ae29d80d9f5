"""Settings. An installation changes them through the variables in docs/deployment.md."""

from pathlib import Path

from csp.constants import NONE, SELF

from bcct_app.settings.accounts import *  # noqa: F403
from bcct_app.settings.api import *  # noqa: F403
from bcct_app.settings.backups import *  # noqa: F403
from bcct_app.settings.hooks import HOOKS, PATIENT_KEYS  # noqa: F401
from bcct_app.settings.hosting import *  # noqa: F403
from bcct_app.settings.hosting import DEMO
from bcct_app.settings.retention import *  # noqa: F403
from bcct_app.settings.sign_on import *  # noqa: F403

# Application

INSTALLED_APPS = [
    "bcct_app.core",
    "bcct_app.audit",
    "bcct_app.accounts",
    "bcct_app.accounts.sign_on",
    "bcct_app.jobs",
    "bcct_app.grading",
    "bcct_app.patients",
    "bcct_app.downloads",
    "bcct_app.photographs",
    "bcct_app.exchange",
    "bcct_app.folders",
    "bcct_app.panels",
    "bcct_app.studies",
    "bcct_app.training",
    "bcct_app.follow_up",
    "bcct_app.outcomes",
    "bcct_app.api",
    "bcct_app.pages",
    "bcct_app.rights",
    "bcct_app.backups",
    "bcct_app.server",
    "bcct_app.core.admin_config.AdminPanelConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",  # With sign-on or without, so that every database has the same tables.
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "bcct_app.core.busy.middleware.BusyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "bcct_app.accounts.middleware.OpenFormMiddleware",
    "bcct_app.accounts.middleware.SignedInMiddleware",
    "bcct_app.core.access.AccessMiddleware",
]
ROOT_URLCONF = "bcct_app.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# The wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parents[1]
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "bcct_app.core.context.installation",
                "bcct_app.accounts.sign_on.context.sign_on",
            ],
        },
    },
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True  # No collectstatic step to forget.

LANGUAGE_CODE = "en-gb"
FORMAT_MODULE_PATH = "bcct_app.settings.formats"

# Security

DEBUG = False  # Never from a variable. Only scripts/develop turns it on, for invented patients.
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "img-src": [SELF, "blob:"],  # A local photograph is shown without being uploaded.
        "object-src": [NONE],
    }
}
# Browsers share cookies between ports, and the demonstration may run beside the real thing.
_cookie_prefix = "bcct_demo" if DEMO else "bcct"
SESSION_COOKIE_NAME = f"{_cookie_prefix}_session"
CSRF_COOKIE_NAME = f"{_cookie_prefix}_csrf"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "bcct_app.core.logs.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "WARNING"},
        # A refused request is routine, and its path may hold a one-time link.
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
