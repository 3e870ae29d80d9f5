"""What every app shares: access rules, base models, forms, commands and the admin site."""
