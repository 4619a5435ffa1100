"""A language model: the engines that run it, and what they should compute."""
