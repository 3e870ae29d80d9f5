"""The routes under /api/v1/. Each module holds one resource: its shapes, then its views."""
