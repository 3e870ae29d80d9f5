"""Files that take long to make. A job writes one, and it waits a while for whoever asked."""
