"""Reacts to an opponent's pass while the ball is still on its way: covers the receiver, and lets go afterwards.

python examples/react_to_pass.py OPPONENT_TEAM [ENDPOINT]
"""

import sys
from contextlib import suppress

from roboscout.service.client import EventSubscriber

opponent = sys.argv[1]
endpoint = sys.argv[2] if len(sys.argv) > 2 else "tcp://127.0.0.1:5556"
covered = {}

with EventSubscriber(endpoint, behavior="pass", team=opponent) as subscriber, suppress(KeyboardInterrupt):
    subscriber.wait_until_connected(60)
    print(f"watching {opponent}", flush=True)
    # In a control loop, call subscriber.receive(0) once a cycle instead: it never waits.
    for event in subscriber:
        if event.kind == "recognized" and event.target_id is not None:
            covered[event.execution] = event.target_id
            print(f"{opponent} {event.id} passes: cover {opponent} {event.target_id}", flush=True)
        elif event.kind == "ended" and event.execution in covered:
            print(f"the pass is over: leave {opponent} {covered.pop(event.execution)}", flush=True)
