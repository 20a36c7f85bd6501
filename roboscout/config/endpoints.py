"""The default endpoints. They stand apart from the settings so that the client library need not load pydantic."""

FRAMES = "tcp://127.0.0.1:5555"
EVENTS = "tcp://127.0.0.1:5556"
HISTORY = "tcp://127.0.0.1:5557"
