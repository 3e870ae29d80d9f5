"""Running an installation: the home page, health, the server and the demonstration."""
