"""The web application that grades the aesthetic result of breast cancer conservative treatment."""

__version__ = "1.1.0"
