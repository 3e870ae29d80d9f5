"""Reading the audit trail. It names patients, panels and keys, so it stands above them."""
