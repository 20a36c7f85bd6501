"""`python -m benchmarks.draw_plays FILE.png` draws one simulated example of each behavior, to judge play by eye."""

import sys

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from roboscout.simulator.camera import PERFECT
from roboscout.simulator.labels import BEHAVIORS
from roboscout.simulator.match import Match

COLOURS = {"blue": "tab:blue", "yellow": "goldenrod"}


def draw_plays(path: str) -> None:
    match = Match(seed=1, camera=PERFECT)
    frames = list(match.frames(600))
    figure = Figure(figsize=(14, 8), layout="constrained")
    for behavior, axes in zip(BEHAVIORS, figure.subplots(3, 4).flat, strict=True):
        labels = [label for label in match.labels() if label.behavior == behavior and not label.optional]
        label = labels[len(labels) // 2]
        end = min(max(label.end, label.start + 0.45), label.start + 4)
        shown = [frame for frame in frames if label.start <= frame.t <= end]
        for corner, size in [((-4.5, -3), (9, 6)), ((-4.5, -1), (1, 2)), ((3.5, -1), (1, 2))]:
            axes.add_patch(Rectangle(corner, *size, fill=False, color="silver"))
        axes.vlines([-4.55, 4.55], -0.5, 0.5, "grey", linewidth=3)
        for (team, number), poses in zip(shown[0].robots, np.stack([f.poses for f in shown], axis=1), strict=True):
            doer = (team, number) == (label.team, label.id)
            style = {"color": COLOURS[team], "alpha": 1.0 if doer else 0.4}
            axes.plot(poses[:, 0], poses[:, 1], linewidth=2.2 if doer else 0.8, **style)
            axes.add_patch(Circle(poses[-1, :2], 0.11, **style))
        axes.plot(*np.transpose([frame.ball for frame in shown[::3]]), ".", color="orangered", markersize=3)
        axes.set(title=f"{behavior}: {label.team} {label.id}", aspect="equal", xlim=(-4.8, 4.8), ylim=(-3.2, 3.2))
        axes.axis("off")
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    draw_plays(sys.argv[1])
