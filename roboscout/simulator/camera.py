"""What overhead cameras make of the true positions."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roboscout.simulator.physics import BALL_RADIUS
from roboscout.simulator.referee import LIFTED_TICKS, PLACED_TICKS
from roboscout.simulator.world import STEP_S, STOP

CAMERA_HEIGHT = 4.0
ROBOT_HEIGHT = 0.15
SHADOW_RADIUS = 0.075  # a robot's flat front, not its full radius


class Sightings(NamedTuple):
    """One row for each step."""

    t: NDArray[np.float64]
    poses: NDArray[np.float64]  # (steps, robots, 3)
    ball: NDArray[np.float64]  # (steps, 2)
    robot_seen: NDArray[np.bool_]  # (steps, robots)
    ball_seen: NDArray[np.bool_]
    delivered: NDArray[np.bool_]


@dataclass(frozen=True)
class Camera:
    """Noise is a standard deviation, and a loss is a probability for each frame."""

    robot_noise_m: float = 0.002
    heading_noise_rad: float = 0.015
    ball_noise_m: float = 0.003
    jitter_s: float = 0.001
    robot_loss: float = 0.01
    ball_loss: float = 0.02
    frame_loss: float = 0.005
    occlusion: bool = True

    def see(self, trace: NDArray[Any], noise: np.random.Generator, losses: np.random.Generator) -> Sightings:
        """Each generator is drawn from once, row by row, so the result does not depend on how a match is cut up."""
        robots = trace["robots"][:, : trace["count"][0]]
        steps, count = robots.shape
        errors, luck = noise.standard_normal((steps, count + 1, 3)), losses.random((steps, count + 2))
        position = robots["position"]
        poses = np.stack([position.real, position.imag, np.angle(robots["heading"])], axis=2)
        poses += errors[:, :count] * [self.robot_noise_m, self.robot_noise_m, self.heading_noise_rad]
        ball = np.stack([trace["ball"].real, trace["ball"].imag], axis=1) + errors[:, count, :2] * self.ball_noise_m
        jitter = np.clip(errors[:, count, 2] * self.jitter_s, -0.4 * STEP_S, 0.4 * STEP_S)

        stopped_for = trace["tick"] - trace["phase_began"]
        hidden = (trace["phase"] == STOP) & (stopped_for >= LIFTED_TICKS) & (stopped_for < PLACED_TICKS)
        if self.occlusion:
            hidden |= _behind_a_robot(trace["ball"], position, trace["half_length"][0])
        return Sightings(
            t=trace["tick"] * STEP_S + jitter,
            poses=poses,
            ball=ball,
            robot_seen=luck[:, :count] >= self.robot_loss,
            ball_seen=~hidden & (luck[:, count] >= self.ball_loss),
            delivered=luck[:, count + 1] >= self.frame_loss,
        )


REALISTIC = Camera()
PERFECT = Camera(0, 0, 0, 0, 0, 0, 0, occlusion=False)


def _behind_a_robot(ball: NDArray[Any], robots: NDArray[Any], half_length: float) -> NDArray[np.bool_]:
    """One camera hangs over the middle of each half. Does the line of sight pass under the top of a robot?"""
    camera = np.copysign(half_length / 2, ball.real)
    sight = ball + (camera - ball) * (ROBOT_HEIGHT - BALL_RADIUS) / CAMERA_HEIGHT
    return (np.abs(robots - sight[:, None]) < SHADOW_RADIUS).any(axis=1)
