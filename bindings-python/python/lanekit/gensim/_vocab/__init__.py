"""`build_vocab`, and the tables that follow from a vocabulary."""
