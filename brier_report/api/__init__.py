"""What Python programs call. The package itself exports these names."""
