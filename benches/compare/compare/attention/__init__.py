"""Attention: its data, and the peers' ways to compute it."""
