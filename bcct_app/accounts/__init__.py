"""Users, their roles, one-time links and API keys."""
