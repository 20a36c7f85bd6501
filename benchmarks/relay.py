"""The floor for latency: a process that only unpacks each frame and publishes it again. Ends when stdin closes."""

import os
import sys
import threading

import msgpack
import zmq

if __name__ == "__main__":
    context = zmq.Context()
    frames, events = context.socket(zmq.SUB), context.socket(zmq.PUB)
    frames.subscribe(b"")
    print(
        *(f"tcp://127.0.0.1:{socket.bind_to_random_port('tcp://127.0.0.1')}" for socket in (frames, events)), flush=True
    )
    threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0))).start()
    while True:
        body = frames.recv()
        msgpack.unpackb(body)
        events.send_multipart([b"event/", body])
