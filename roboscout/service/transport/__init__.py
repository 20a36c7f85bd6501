"""ZeroMQ as the daemon and its clients share it: endpoints, keys, sockets and messages."""
