"""What every benchmark shares: the match data, fair timing and one way to report a target."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

MATCH_DATA = Path(os.environ.get("MATCH_DATA", Path(__file__).parent.parent.parent / "shared" / "data"))


class Row(NamedTuple):
    """One measured figure. `met` is None where there is no target."""

    name: str
    measured: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {None: "", True: "ok", False: "MISSED"}[self.met]
        return f"{verdict:7}{self.name}: {self.measured}" + (f" (target: {self.target})" if self.target else "")


def best_seconds(*contenders: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each contender's best time. They take turns, so that a busy moment cannot favour one."""
    best = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for index, contender in enumerate(contenders):
            began = time.perf_counter()
            contender()
            best[index] = min(best[index], time.perf_counter() - began)
    return best
