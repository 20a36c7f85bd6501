"""From an overhead camera's images to events: ArUco markers for the robots, and colour for an orange ball.

python examples/opencv_markers/watch.py VIDEO_FILE_OR_CAMERA_NUMBER
"""

import math
import sys
import time

import cv2
import numpy as np

from roboscout import Recognizer

MARKERS = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
FIELD = {"length": 4.0, "width": 2.8, "goal_width": 0.8}
# Markers 0 to 15 are blue robots, 16 to 31 are yellow, and these four lie on the field's corners.
CORNERS = {46: (-2.0, 1.4), 47: (2.0, 1.4), 48: (2.0, -1.4), 49: (-2.0, -1.4)}
ORANGE_HSV = (5, 150, 150), (25, 255, 255)


def images(source):
    """(capture time, image) pairs. A file is read faster than it was filmed, so its time comes from the file."""
    live = source.isdigit()
    capture = cv2.VideoCapture(int(source) if live else source)
    if not capture.isOpened():
        sys.exit(f"cannot open {source}")
    while capture.grab():
        yield time.time() if live else capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, capture.retrieve()[1]


def find_markers(detector, image):
    corners, ids, _ = detector.detectMarkers(image)
    return {} if ids is None else {int(number): points[0] for number, points in zip(ids.flat, corners, strict=True)}


def find_ball(image):
    """The centre of the largest orange patch, in pixels."""
    orange = cv2.inRange(cv2.cvtColor(image, cv2.COLOR_BGR2HSV), *ORANGE_HSV)
    count, _, stats, centres = cv2.connectedComponentsWithStats(orange)
    return centres[1 + stats[1:, cv2.CC_STAT_AREA].argmax()] if count > 1 else None


def on_field(pixels, homography):
    return cv2.perspectiveTransform(np.float64(pixels).reshape(-1, 1, 2), homography)[:, 0]


def robot(number, corners):
    """A marker's top edge is its robot's front."""
    (x, y), (front_x, front_y) = corners.mean(axis=0), corners[:2].mean(axis=0)
    team = "blue" if number < 16 else "yellow"
    return {"team": team, "id": number % 16, "x": x, "y": y, "heading": math.atan2(front_y - y, front_x - x)}


def frames(source):
    parameters = cv2.aruco.DetectorParameters()
    parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    detector = cv2.aruco.ArucoDetector(MARKERS, parameters)
    homography = None
    for t, image in images(source):
        markers = find_markers(detector, image)
        if homography is None and CORNERS.keys() <= markers.keys():
            pixels = [markers[number].mean(axis=0) for number in CORNERS]
            homography = cv2.getPerspectiveTransform(np.float32(pixels), np.float32(list(CORNERS.values())))
        if homography is None:
            continue
        robots = [robot(number, on_field(points, homography)) for number, points in markers.items() if number < 32]
        frame = {"t": t, "robots": robots, "field": FIELD, "left_team": "blue"}
        if (ball := find_ball(image)) is not None:
            frame["ball"] = dict(zip("xy", on_field(ball, homography)[0], strict=True))
        yield frame


if __name__ == "__main__":
    recognizer = Recognizer(profile="ssl")
    for frame in frames(sys.argv[1] if len(sys.argv) > 1 else "0"):
        for event in recognizer.update(frame):
            if event.kind == "recognized":
                print(f"{event.t:.2f} s: {event.team} {event.id} {event.behavior}", flush=True)
