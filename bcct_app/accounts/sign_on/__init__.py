"""The hospital's sign-on: OpenID Connect, with roles and centres from the provider's groups."""
