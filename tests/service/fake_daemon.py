"""A daemon's messages without a daemon."""

import msgspec

from roboscout import Event
from roboscout.service.transport.messages import Heartbeat, Page


def event(seq, kind="rejected", execution=None, t=None):
    robot = {"behavior": "pass", "team": "blue", "id": 3, "start": 0.0, "probability": 1.0}
    return Event(seq=seq, stream="s", kind=kind, execution=execution or seq, t=t or float(seq), **robot)


class FakeDaemon:
    def __init__(self, journal="j"):
        self.journal, self.events, self.runs, self.first_seq = journal, [], 0, 1
        self.restart()

    def restart(self, losing=0):
        del self.events[len(self.events) - losing :]
        self.runs, self.run_first_seq = self.runs + 1, len(self.events) + 1

    def publish(self, count=1):
        for _ in range(count):
            self.events.append(event(len(self.events) + 1, t=float(self.runs)))
        return self.events[-1].pack()

    def _names(self):
        return {"v": 1, "journal": self.journal, "run": f"{self.journal}{self.runs}", "seq": len(self.events)}

    def heartbeat(self):
        rest = {"history": "", "healthy": True, "trouble": [], "refused": {}, "streams": {}}
        return Heartbeat(
            **self._names(), uptime_s=5.0, first_seq=self.first_seq, run_first_seq=self.run_first_seq, **rest
        )

    def page(self, after):
        events = self.events[max(after, self.first_seq - 1) :][:3]
        return Page(**self._names(), after=after, events=[msgspec.Raw(one.pack()) for one in events])
