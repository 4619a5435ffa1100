"""Training, scoring and inference."""
