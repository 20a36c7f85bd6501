"""The slide "BHMM Recognition Algorithm", transcribed plainly for one robot and one behavior."""

import math
from dataclasses import dataclass

import numpy as np


@dataclass(eq=False)
class Instance:
    started: float
    belief: np.ndarray | None = None


def transition(chain, dt):
    states = chain["states"]
    stay = np.array([math.exp(-dt * rate) for rate in chain["leave_per_s"][:states]])
    return np.diag(stay) + (1 - stay)[:, None] * chain["successor"][:states, :states]


def recognize(chain, times, likelihoods):
    """Yields (frame, instance's start time, signal)."""
    kinds = [("initial", "intermediate", "accept", "reject")[kind] for kind in chain["kind"][: chain["states"]]]
    active = []
    last_instantiated = -math.inf
    for frame, (now, likelihood) in enumerate(zip(times, likelihoods, strict=True)):
        dt = now - times[frame - 1] if frame else 0.0
        if now - last_instantiated >= chain["instantiate_s"]:
            active.append(Instance(now))
            last_instantiated = now
        evidence = likelihood ** (dt / chain["evidence_s"]) if frame else likelihood
        for instance in list(active):
            prior = chain["start"][: len(kinds)] if instance.belief is None else instance.belief @ transition(chain, dt)
            alpha = prior * evidence
            instance.belief = alpha / alpha.sum()
            most_likely = instance.belief.argmax()
            kind, probability = kinds[most_likely], instance.belief[most_likely]
            if kind == "accept" and probability >= chain["accept_threshold"]:
                yield frame, instance.started, "accept"
                continue
            if kind == "reject" and probability > chain["reject_threshold"]:
                yield frame, instance.started, "reject"
                active.remove(instance)
                continue
            if now - instance.started > chain["timeout_s"]:
                yield frame, instance.started, "timeout"
                active.remove(instance)
