"""A feed in plain pyzmq: a robot drives up to the ball and kicks it into the goal.

roboscout serve & roboscout listen &
python examples/pyzmq_feed.py [ENDPOINT]
"""

import sys
import time

import msgpack
import zmq

RATE_HZ = 60
KICK_AT_S = 1.7


def positions(t):
    """Where your own vision system comes in. Metres, seconds and radians, with the origin at the field's centre."""
    robot_x = min(0.5 + max(t - 0.4, 0.0) * 1.3, 1.9)
    ball_x = min(2.0 + max(t - KICK_AT_S, 0.0) * 5.0, 6.1)
    return {
        "t": t,
        "robots": [
            {"team": "blue", "id": 3, "x": robot_x, "y": 0.0, "heading": 0.0},
            {"team": "yellow", "id": 0, "x": 5.5, "y": 2.0},
        ],
        "ball": {"x": ball_x, "y": 0.0},
        "left_team": "blue",
    }


with zmq.Context() as context, context.socket(zmq.PUB) as feed:
    feed.linger = 1000
    feed.connect(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5555")
    # A PUB drops what it is given before the link is up. To a camera, that is a few frames.
    for step in range(int(2.6 * RATE_HZ)):
        feed.send(msgpack.packb(positions(step / RATE_HZ)))
        time.sleep(1 / RATE_HZ)
