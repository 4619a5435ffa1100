"""The scripts around the sentence encoder."""
