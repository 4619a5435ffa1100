"""Times lanekit beside the libraries that it means to replace."""
