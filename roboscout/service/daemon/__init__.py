"""The daemon: frames from the inlet, through the recognizer and the journal, to subscribers."""
