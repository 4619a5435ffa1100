"""A random sweep over the options of the trainers, and over the shapes of their data."""
