import subprocess
import sys

import pytest

from tests.conftest import ROOT


def test_images_become_events(tmp_path):
    pytest.importorskip("cv2")
    for script in ("film.py", "watch.py"):
        command = [sys.executable, ROOT / "examples" / "opencv_markers" / script, tmp_path / "film.avi"]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
    times = {event: float(t) for t, event in (line.split(" s: ") for line in result.stdout.splitlines())}
    assert times.keys() == {"blue 3 go_to_ball", "blue 3 kick", "blue 3 shoot"}
    assert times["blue 3 shoot"] == pytest.approx(2.35, abs=0.15)
