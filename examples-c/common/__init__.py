"""What the two transformers, `embed` and `generate`, share."""
