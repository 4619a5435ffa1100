"""A seeded race against the peers on work that is drawn at random, to find slow corners."""
