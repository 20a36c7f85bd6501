"""Train one skill, or the choice among them: learn, test on unseen starts, and save."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from roboscout.simulator.policies import CHOICE_NAME, NAMES, load_team, save_table
from roboscout.simulator.training.drills import Drill
from roboscout.simulator.training.mdp import greedy
from roboscout.simulator.training.methods import learn
from roboscout.simulator.training.team_play import TeamPlay
from roboscout.simulator.training.valuation import value_of_start
from roboscout.simulator.world import SKILLS

SKILL_EPISODES = 1_500_000
CHOICE_EPISODES = 16_000
TEST_STARTS = 1000
TEST_GAMES = 200


@dataclass
class Result:
    """Success is a share of unseen starts; for the choice, of the decided games against the scripted team."""

    name: str
    method: str
    episodes: int
    trials: int
    success: float
    random_success: float
    untrained_success: float
    value: dict[str, float]
    curve: list[tuple[int, float]] = field(repr=False)


def default_episodes(name: str) -> int:
    return CHOICE_EPISODES if name == CHOICE_NAME else SKILL_EPISODES


def train_policy(
    name: str, method: str, episodes: int, seed: int, out: Path, on_progress: Callable[[int], object] = int
) -> Result:
    """Writes `out`/NAME.npz. The choice is learned over the skills in `out`, and the shipped ones for the rest."""
    task: Drill | TeamPlay
    if name == CHOICE_NAME:
        task = TeamPlay(load_team(out if any((out / f"{skill}.npz").exists() for skill in SKILLS) else None, SKILLS))
        trials, curve_trials, valued = TEST_GAMES, TEST_GAMES // 10, 50
    else:
        task, trials, curve_trials, valued = Drill(name), TEST_STARTS, TEST_STARTS, 5 * TEST_STARTS
    learning, monitoring, testing = np.random.SeedSequence([seed, NAMES.index(name)]).spawn(3)
    generator = np.random.default_rng

    curve = []
    for used, q in learn(task, method, episodes, generator(learning)):
        table = q.astype(np.float16)
        curve.append((used, task.test(greedy(table), curve_trials, generator(monitoring))))
        on_progress(used)
    save_table(out, name, table, {"method": method, "episodes": episodes, "seed": seed})

    policy = greedy(table)
    rates = [task.test(tested, trials, generator(testing)) for tested in (policy, None, np.zeros_like(policy))]
    value = value_of_start(task, policy, valued, generator(testing))
    return Result(name, method, episodes, trials, rates[0], rates[1], rates[2], value, curve)
