"""Signing in, and staying signed in. docs/accounts.md gives the reasons."""

from bcct_app import installation

SESSION_ENGINE = "bcct_app.accounts.sessions"
SESSION_COOKIE_AGE = 12 * 60 * 60  # However active its owner is.
SESSION_EXPIRE_AT_BROWSER_CLOSE = True

IDLE_MINUTES = installation.whole_number(
    "BCCT_IDLE_MINUTES", default=15, least=5, most=SESSION_COOKIE_AGE // 60
)

REQUIRE_TWO_FACTOR = installation.switch("BCCT_REQUIRE_TWO_FACTOR", default=False)

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["bcct_app.accounts.backends.PasswordBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 12},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "bcct_app.accounts.passwords.UnlikeUsernameValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

ACCOUNT_ADAPTER = "bcct_app.accounts.adapter.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "bcct_app.accounts.forms.SignInForm",
    "reauthenticate": "bcct_app.accounts.forms.ConfirmPasswordForm",
    "change_password": "bcct_app.accounts.forms.ChangePasswordForm",
}
ACCOUNT_LOGIN_METHODS = {"username"}
ACCOUNT_REAUTHENTICATION_METHODS = {"password"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "password2*"]
ACCOUNT_USER_MODEL_EMAIL_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = False
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
# allauth's limits shut out a whole address, which may be a whole ward: see accounts/throttling.py.
ACCOUNT_RATE_LIMITS = False

MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_TOTP_ISSUER = "BCCT"
MFA_TOTP_TOLERANCE = 1  # A server with no internet drifts.
MFA_RECOVERY_CODES_SHOW_ONCE = True

# allauth remembers spent codes here, and every process has to know of them.
CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.db.DatabaseCache", "LOCATION": "bcct_cache"}
}
