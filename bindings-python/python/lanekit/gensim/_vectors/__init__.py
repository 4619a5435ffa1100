"""Vector files, neighbours and analogies."""
