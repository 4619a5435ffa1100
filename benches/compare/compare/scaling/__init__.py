"""Whole jobs on one worker and on several, against release 0.1.0."""
