"""The API for hospital systems."""

import environ

from bcct_app import installation

_env = environ.Env()

API_CALLS_PER_MINUTE = installation.whole_number(
    "BCCT_API_CALLS_PER_MINUTE", default=3000, least=1, most=10**9
)
# The URI that the unit's patient identifiers belong to.
FHIR_IDENTIFIER_SYSTEM = _env.str("BCCT_FHIR_IDENTIFIER_SYSTEM", default="")
# What a sender may call their type. With none, `api.fhir.subjects` judges.
_types = [each.strip() for each in _env.str("BCCT_FHIR_IDENTIFIER_TYPES", default="").split(",")]
FHIR_IDENTIFIER_TYPES = [each for each in _types if each]

# The rest is on `api.base.KeyedView`. A view that does not inherit from it is closed.
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["bcct_app.api.authentication.BearerKeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "bcct_app.api.rest.openapi.AutoSchema",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "BCCT API",
    "VERSION": "1",
    "DESCRIPTION": (
        "Grades the aesthetic result of breast cancer conservative treatment, and keeps the "
        "record. An administrator creates a key under **Admin panel → API keys**: give it to "
        "**Authorize** to try a route. Calls made from this page are real. The page forgets the "
        "key and the answers when you sign out, or leave it idle."
    ),
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SORT_OPERATIONS": False,
    "COMPONENT_SPLIT_PATCH": False,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "PREPROCESSING_HOOKS": ["bcct_app.api.rest.openapi.only_rest"],
    # Choices stay inline, where a nullable one can list null.
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enum_id_removal"],
}
