"""Prometheus metrics. The loop only counts; the server's thread reads what the last heartbeat left for it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any

from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from roboscout.errors import InputError
from roboscout.events import Event
from roboscout.service.daemon.streams import Streams
from roboscout.service.transport.messages import Heartbeat

_LATENCY_BOUNDS_S = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0)


class Metrics:
    def __init__(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        if not port.isdecimal() or int(port) > 65535:
            raise InputError(f"{address!r} is not an address for metrics\n  Write PORT or HOST:PORT.")
        self._events: Counter[tuple[str, str]] = Counter()
        self._latencies = [0] * (len(_LATENCY_BOUNDS_S) + 1)
        self._latency_sum_s = 0.0
        self._families: list[Any] = []
        registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)
        try:
            self._server, _ = start_http_server(int(port), host.strip("[]") or "127.0.0.1", registry)
        except OSError as error:
            raise InputError(f"{address}: cannot serve metrics: {error.strerror}") from None
        self.address = f"http://{host or '127.0.0.1'}:{self._server.server_port}/metrics"

    def count(self, events: list[Event], latencies_s: Iterable[float]) -> None:
        for event in events:
            self._events[event.behavior, event.kind] += 1
        for latency_s in latencies_s:
            self._latencies[bisect_left(_LATENCY_BOUNDS_S, latency_s)] += 1
            self._latency_sum_s += latency_s

    def refresh(self, heartbeat: Heartbeat, streams: Streams) -> None:
        live = {name: entry for name, entry in heartbeat.streams.items() if entry["state"] == "live"}
        totals = {
            key: ended + sum(entry[key] for entry in live.values()) for key, ended in streams.ended_counts.items()
        }
        refused = {**heartbeat.refused, "late": totals["late"], "future": totals["future"]}
        states = {"live": len(live), "silent": len(heartbeat.streams) - len(live)}
        instances = {name: entry["live_instances"] for name, entry in live.items()}
        buckets = list(zip([*map(str, _LATENCY_BOUNDS_S), "+Inf"], accumulate(self._latencies), strict=True))
        counter, gauge = CounterMetricFamily, GaugeMetricFamily
        self._families = [
            counter("roboscout_frames", "Frames given to the recognizer", streams.frames),
            _labelled(counter, "roboscout_frames_rejected", "Frames refused or out of time", ["cause"], refused),
            counter("roboscout_frames_shed", "Frames given up under overload", streams.shed),
            counter("roboscout_clock_restarts", "Times that a stream's clock began again", totals["restarts"]),
            counter("roboscout_instances_rejected", "Instances that ended in rejection", totals["rejected_instances"]),
            _labelled(counter, "roboscout_events", "Events published", ["behavior", "kind"], self._events),
            HistogramMetricFamily(
                "roboscout_latency_seconds",
                "From reading a frame to publishing its events",
                buckets,
                self._latency_sum_s,
            ),
            _labelled(gauge, "roboscout_live_instances", "Live instances of all behaviors", ["stream"], instances),
            _labelled(gauge, "roboscout_streams", "Streams by state", ["state"], states),
            gauge("roboscout_last_seq", "Number of the last event", heartbeat.seq),
            gauge("roboscout_healthy", "1 while the journal is sound and written", heartbeat.healthy),
        ]

    def collect(self) -> Iterator[Any]:
        return iter(self._families)

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()


def _labelled(kind: Callable[..., Any], name: str, text: str, labels: list[str], values: Mapping[Any, int]) -> Any:
    family = kind(name, text, labels=labels)
    for key, value in values.items():
        family.add_metric(key if isinstance(key, tuple) else [key], value)
    return family
