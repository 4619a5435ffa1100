"""The scripts around the language model."""
