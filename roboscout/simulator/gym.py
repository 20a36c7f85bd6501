"""Each skill's task as a Gymnasium environment, `roboscout/SKILL-v0`. Needs the `gym` extra."""

import math
from typing import Any, SupportsInt

import gymnasium
from gymnasium.spaces import Discrete

from roboscout.errors import InputError, suggest
from roboscout.simulator.training import drills
from roboscout.simulator.world import SKILLS, World


class SkillEnv(gymnasium.Env):
    """The states, actions, rewards and physics with which the shipped players were trained. A step is 0.1 s."""

    def __init__(self, skill: str) -> None:
        if skill not in SKILLS:
            raise InputError(f'unknown skill "{skill}". {suggest(skill, SKILLS)}')
        self._drill = drills.Drill(skill)
        self._world: World = None
        self.observation_space = Discrete(math.prod(self._drill.shape))
        self.action_space = Discrete(self._drill.actions)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._world = self._drill.world(self.np_random)
        return drills.reset(self._world), {}

    def step(self, action: SupportsInt) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._world is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        # Kernels do not check bounds.
        if not 0 <= int(action) < self._drill.actions:
            raise gymnasium.error.InvalidAction(f"{action} is not an action from 0 to {self._drill.actions - 1}")
        state, reward, terminal, last, success = drills.advance(self._world, int(action))
        return state, reward, terminal, last and not terminal, {"is_success": success}


for _skill in SKILLS:
    gymnasium.register(f"roboscout/{_skill}-v0", f"{__name__}:SkillEnv", kwargs={"skill": _skill})
