"""What the referee says about stoppages, ends and keepers."""

from collections.abc import Hashable, Iterator
from functools import lru_cache

from roboscout.errors import FrameError
from roboscout.frames import MAX_ID
from roboscout.service.ssl.clocks import SILENT_S
from roboscout.service.ssl.schemas import Referee, Team

# Normal start, force start, and direct and indirect free kicks. A free kick's command stays while play goes on.
_PLAYING_COMMANDS = frozenset({2, 3, 8, 9, 10, 11})
_MAX_MISSED_COMMANDS = 3
_LATE_MICROSECONDS = 5_000_000
_REPORT_SILENCE_S = 5.0


@lru_cache(maxsize=4)
def _keepers(blue: bytes, yellow: bytes) -> dict[str, int] | None:
    keepers = {"blue": Team.FromString(blue).keeper, "yellow": Team.FromString(yellow).keeper}
    return {team: keeper for team, keeper in keepers.items() if keeper <= MAX_ID} or None


class RefereeState:
    """Follows one referee until it falls silent. Each value is None until the referee has given it."""

    def __init__(self) -> None:
        self.playing: bool | None = None
        self.left_team: str | None = None
        self.keepers: dict[str, int] | None = None
        self._sender: Hashable = None
        self._counter = self._microseconds = 0
        self._heard_at = 0.0
        self._interrupted = False
        self._rival_at: float | None = None

    def update(self, payload: bytes, host: str | None, now: float) -> None:
        """`now` is the vision clock."""
        message = Referee.FromString(payload)
        command, counter, microseconds = message.command, message.counter, message.microseconds
        if command < 0:
            raise FrameError("a referee message has no command", "missing_key")
        keepers = _keepers(message.blue, message.yellow)
        sender = (host, message.source)
        is_older = counter <= self._counter and 0 < self._microseconds - microseconds < _LATE_MICROSECONDS
        if sender == self._sender and is_older:
            return
        if sender == self._sender and 0 <= counter - self._counter <= _MAX_MISSED_COMMANDS:
            if self._interrupted:
                self._interrupted, self._rival_at = False, now
        elif self._sender and abs(now - self._heard_at) < SILENT_S:
            self._interrupted = True
            return
        else:
            self._interrupted = False
        self._sender, self._counter, self._microseconds, self._heard_at = sender, counter, microseconds, now
        self.playing = command in _PLAYING_COMMANDS
        if message.HasField("blue_defends_positive_x"):
            self.left_team = "yellow" if message.blue_defends_positive_x else "blue"
        self.keepers = keepers

    def clock_moved(self, seconds: float) -> None:
        """A jump of the vision clock is not the referee's silence."""
        self._heard_at += seconds

    def trouble(self, now: float) -> Iterator[str]:
        if self._sender and now - self._heard_at > _REPORT_SILENCE_S:
            yield f"the referee is silent; its last command {'allowed' if self.playing else 'stopped'} play"
        if self._rival_at is not None and abs(now - self._rival_at) < SILENT_S:
            yield "there are two referees; following the first"
