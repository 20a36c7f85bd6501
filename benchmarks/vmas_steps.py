"""Prints, as JSON, the steps a second of VMAS's six-a-side football on one core for each batch size.

A script of its own, so that it can run in another environment, one that has torch and vmas.
"""

import json
import time

import torch
import vmas

STEPS = 4


def steps_per_second(batch: int) -> float:
    # Its fastest form: no built-in opponent, and actions that are drawn beforehand.
    env = vmas.make_env(
        "football", batch, seed=0, n_blue_agents=6, n_red_agents=6, ai_red_agents=False, dense_reward=False
    )
    actions = env.get_random_actions()
    seconds = []
    for _ in range(1 + STEPS):
        began = time.process_time()
        env.step(actions)
        seconds.append(time.process_time() - began)
    return batch / min(seconds)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with torch.no_grad():
        print(json.dumps({batch: steps_per_second(batch) for batch in (512, 2048, 8192, 16_384, 32_768, 65_536)}))
