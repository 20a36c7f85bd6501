"""Runs some behaviors over a table of rows: likelihoods in, signals out."""

import numpy as np

from roboscout.behaviors.hmm.bhmm import step_instances
from roboscout.behaviors.hmm.chains import temper
from roboscout.behaviors.hmm.executions import IDLE, NO_SIGNAL, collect, conclude
from roboscout.behaviors.hmm.instances import INSTANCE, LEADER, POOL, find_leaders, remove_inactive
from roboscout.behaviors.tracking.world import NEVER, Floats, Records, paged_zeros, record
from roboscout.config.behavior import MAX_STATES
from roboscout.kernel import bind, kernel

# A row is an actor and its target, if any. The loop hands both back in signals, and never asks what they are.
# A row that is not watched loses its instances and ends its executions. After one such frame, it can be given away.
ROW = record(ints="actor target", flags="watched")

_SIGNAL = record(floats="start probability", ints="kind behavior row actor target")
Signal = tuple[float, float, int, int, int, int, int]


class Loop:
    """Before each `step`, the caller fills in the `used` rows and their `likelihood[behavior, row, state]`."""

    def __init__(self, chains: Records, rows: int, links: Records | None = None) -> None:
        self.chains, self.used = chains, 0
        self.rows = np.zeros(rows, ROW) if links is None else links
        self.likelihood = paged_zeros((len(chains), rows, MAX_STATES))
        self.pools = np.zeros(len(chains), POOL)
        self.pools["instantiated_t"] = NEVER
        self.instances = np.zeros((len(chains), 0), INSTANCE)
        self.progress = paged_zeros((len(chains), rows), IDLE.dtype)
        self.signals = paged_zeros((len(chains) * rows,), _SIGNAL)
        self.make_room(0)
        self.use(rows if links is None else 0)

    def use(self, used: int) -> None:
        """Take more rows into use."""
        self.likelihood[:, self.used : used], self.progress[:, self.used : used], self.used = 1.0, IDLE, used

    def step(self, t: float, dt_s: float, playing: bool = True) -> list[Signal]:
        """One frame. `dt_s` is 0 if no frame came before. Every likelihood but 0 and 1 is changed in place."""
        count, most_live = self._run(t, dt_s, self.used, playing)
        if most_live > self._most_live:
            self.make_room(2 * most_live)
        return self.signals[:count].tolist() if count else []

    def make_room(self, live: int) -> None:
        """For `live` instances of each behavior, and a new one in each row."""
        earlier, self.instances = self.instances, paged_zeros((len(self.chains), live + len(self.rows)), INSTANCE)
        for behavior, count in enumerate(self.pools["live"]):
            self.instances[behavior, :count] = earlier[behavior, :count]
        arrays = self.chains, self.rows, self.likelihood, self.pools, self.instances, self.progress, self.signals
        self._run, self._most_live = bind(run_behaviors, *arrays), live

    def forget(self) -> None:
        """Drop all instances and executions, without a signal."""
        self.pools["live"], self.pools["instantiated_t"] = 0, NEVER
        self.progress[:, : self.used] = IDLE

    def leaders(self, used: int, by_actor: bool = False) -> Records:
        """The leading instance of each row, or each actor, and behavior: (used, behaviors)."""
        leaders = np.zeros((used, len(self.chains)), LEADER)
        owners = self.rows["actor"].copy() if by_actor else np.arange(len(self.rows))
        find_leaders(self.chains, self.pools, self.instances, owners, leaders)
        return leaders


@kernel
def run_behaviors(
    chains: Records,
    rows: Records,
    likelihood: Floats,
    pools: Records,
    instances: Records,
    progress: Records,
    signals: Records,
    t: float,
    dt_s: float,
    used: int,
    playing: bool,
) -> tuple[int, int]:
    """Returns the number of signals, and the most instances that a behavior has."""
    count = most_live = 0
    rows = rows[:used]
    for behavior in range(len(chains)):
        chain, pool = chains[behavior], pools[behavior]
        running = playing or chain.in_stoppages
        if running:
            own, evidence = instances[behavior], likelihood[behavior]
            temper(chain, dt_s, rows, evidence)
            step_instances(chain, pool, own, rows, evidence, t, dt_s)
            pool.busy |= pool.live > 0
            collect(chain, pool.live, own, rows, progress[behavior], t)
            remove_inactive(pool, own)
        else:
            pool.live = 0
        most_live, busy, pool.busy = max(most_live, pool.live), pool.busy, False
        for row in range(used if busy else 0):
            one = progress[behavior, row]
            kind = conclude(chain, one, running and rows[row].watched, t)
            pool.busy |= one.open or one.attempting
            if kind != NO_SIGNAL:
                signal = signals[count]
                signal.start, signal.probability, signal.kind = one.start, one.probability, kind
                signal.behavior, signal.row = chain.index, row
                signal.actor, signal.target = rows[row].actor, rows[row].target
                count += 1
    return count, most_live
