"""Where backups go, and who can read them. docs/backups.md gives the reasons."""
