"""Sends frames to a daemon and reads its events. Loads neither numba nor the recognizer."""

from roboscout.service.client.order import Gap, Position
from roboscout.service.client.sender import FrameSender
from roboscout.service.client.status import read_status
from roboscout.service.client.subscriber import EventSubscriber

__all__ = ["EventSubscriber", "FrameSender", "Gap", "Position", "read_status"]
