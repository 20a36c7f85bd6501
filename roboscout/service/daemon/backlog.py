"""Messages that wait for the recognizer: a lane for each stream, served in turn and shed when it lags."""

from collections import OrderedDict, deque
from collections.abc import Callable
from typing import NamedTuple

# A burst that clears within BURST_S loses nothing. In a longer overload, a lane keeps only its last CURRENT_S.
BURST_S = 1.0
CURRENT_S = 0.05
MAX_BYTES = 1 << 26

_ENTRY_BYTES = 200
# After a jump in time, the recognizer believes the clock only at the second frame.
_ALWAYS_KEPT = 2

# A stream's name, or the token of a lossless sender, whose lane does not age.
LaneKey = str | bytes


class Waiting(NamedTuple):
    arrived_at: float
    note: bytes
    body: bytes


class _Lane:
    __slots__ = ("bytes", "messages", "since")

    def __init__(self, since: float) -> None:
        self.since = since
        self.bytes = 0
        self.messages: deque[Waiting] = deque()


class Backlog:
    """Time is an argument, in seconds. `on_shed` gets each message that is given up."""

    def __init__(self, on_shed: Callable[[bytes], None]) -> None:
        self.lanes: OrderedDict[LaneKey, _Lane] = OrderedDict()
        self._on_shed = on_shed
        self._bytes = 0

    def add(self, key: LaneKey, message: Waiting) -> None:
        lane = self.lanes.get(key)
        if lane is None:
            lane = self.lanes[key] = _Lane(message.arrived_at)
        size = len(message.body) + _ENTRY_BYTES
        lane.messages.append(message)
        lane.bytes += size
        self._bytes += size
        if self._bytes > MAX_BYTES:
            largest = max(self.lanes.values(), key=lambda lane: lane.bytes)
            self._shed(largest, lambda: self._bytes > 0.9 * MAX_BYTES)

    def take(self, now: float) -> tuple[LaneKey, Waiting]:
        """The oldest message of the lane whose turn it is. There must be a lane."""
        key, lane = next(iter(self.lanes.items()))
        if now - lane.since > BURST_S and isinstance(key, str):
            self._shed(lane, lambda: now - lane.messages[0].arrived_at > CURRENT_S)
        message = self._pop(lane)
        if lane.messages:
            self.lanes.move_to_end(key)
        else:
            del self.lanes[key]
        return key, message

    def _shed(self, lane: _Lane, too_much: Callable[[], bool]) -> None:
        while len(lane.messages) > _ALWAYS_KEPT and too_much():
            self._on_shed(self._pop(lane).body)

    def _pop(self, lane: _Lane) -> Waiting:
        message = lane.messages.popleft()
        size = len(message.body) + _ENTRY_BYTES
        lane.bytes -= size
        self._bytes -= size
        return message
