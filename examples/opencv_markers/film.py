"""Draws a short film for watch.py, as a tilted camera would see it: blue 3 fetches the ball and shoots.

python examples/opencv_markers/film.py FILE.avi
"""

import math
import sys

import cv2
import numpy as np
from watch import CORNERS, MARKERS

RATE_HZ, SECONDS = 30, 3.2
SIZE = (1120, 800)
FIELD_TO_IMAGE = cv2.getPerspectiveTransform(
    np.float32(list(CORNERS.values())), np.float32([(110, 80), (1020, 60), (1060, 740), (60, 720)])
)


def pixels(x, y, heading, offsets):
    turn = np.array([[math.cos(heading), math.sin(heading)], [-math.sin(heading), math.cos(heading)]])
    points = np.add(np.array(offsets) @ turn, (x, y))
    return cv2.perspectiveTransform(points[:, None], FIELD_TO_IMAGE)[:, 0]


def draw_marker(image, number, x, y, heading):
    marker = np.pad(cv2.aruco.generateImageMarker(MARKERS, number, 48), 6, constant_values=255)
    corners = pixels(x, y, heading, 0.075 * np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)]))
    square = np.float32([(0, 0), (59, 0), (59, 59), (0, 59)])
    warp = cv2.getPerspectiveTransform(square, np.float32(corners))
    cv2.warpPerspective(cv2.merge([marker] * 3), warp, SIZE, image, borderMode=cv2.BORDER_TRANSPARENT)


def draw_ball(image, x, y):
    sixteenths = np.rint(16 * pixels(x, y, 0, [(0, 0)])[0]).astype(int).tolist()
    cv2.circle(image, sixteenths, 16 * 5, (0, 120, 255), cv2.FILLED, cv2.LINE_AA, shift=4)


carpet = np.full((*SIZE[::-1], 3), (60, 130, 40), np.uint8)
for number, corner in CORNERS.items():
    draw_marker(carpet, number, *corner, 0)
draw_marker(carpet, 16, 1.6, 1.0, math.pi)

video = cv2.VideoWriter(sys.argv[1], cv2.VideoWriter.fourcc(*"MJPG"), RATE_HZ, SIZE)
for t in np.arange(0, SECONDS, 1 / RATE_HZ):
    image = carpet.copy()
    draw_marker(image, 3, np.interp(t, (0.4, 1.7), (-1.8, -0.1)), 0.1, 0)
    draw_ball(image, np.interp(t, (2.2, 2.65), (0, 2.1)), 0.1)
    video.write(image)
video.release()
