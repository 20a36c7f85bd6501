"""Offline learning. Nothing here is loaded or compiled to play a match."""
