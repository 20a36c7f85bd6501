"""Recognition: tracks, features, observations, the BHMM loop and events."""
