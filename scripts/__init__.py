"""What a checkout offers besides the product. Only the development mode is Python."""
