"""Running an installation: the web server, its worker, and what a monitor may know."""
