"""The features that a behavior's conditions can name, and the robots that it can name as its target."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Unit = Literal["m", "m/s", "s", "cosine", "flag", "count"]


class Feature(NamedTuple):
    unit: Unit
    meaning: str


# Each of these is measured towards every anchor and named place: ball_distance, goal_facing, dock_closing.
MEASURES = {
    "distance": Feature("m", "distance to {}"),
    "closing": Feature("m/s", "the robot's own speed towards {}"),
    "course": Feature("cosine", "whether the robot moves towards {}"),
    "facing": Feature("cosine", "whether the robot's heading points at {}"),
}

ANCHORS = {
    "ball": "the ball",
    "meeting": "the first place where the robot could reach the rolling ball",
    "goal": "the middle of the goal that it attacks",
    "own_goal": "the middle of the goal that it defends",
    "cover": "the nearest point on the line from the ball to its own goal",
    "opponent": "the nearest opponent",
    "teammate": "the nearest teammate",
}

PLAIN_FEATURES = {
    "speed": Feature("m/s", "the robot's speed"),
    "field_x": Feature("m", "its place along the field, growing towards the goal that it attacks"),
    "field_y": Feature("m", "its place across the field, growing to the left as it attacks"),
    "is_keeper": Feature("flag", "it is its team's keeper"),
    "ball_speed": Feature("m/s", "the ball's speed"),
    "ball_relative_speed": Feature("m/s", "the ball's speed as seen from the robot"),
    "ball_incoming": Feature("m/s", "the ball's own speed towards the robot; negative when it rolls away"),
    "ball_path_distance": Feature("m", "distance to the path that the ball has yet to roll"),
    "ball_approach": Feature("m", "how far it has driven towards the ball without turning away or getting it"),
    "ball_lead": Feature("m", "how much nearer the ball it is than any teammate"),
    "ball_lead_opponent": Feature("m", "how much nearer the ball it is than any opponent"),
    "ball_opponent_distance": Feature("m", "distance from the ball to the opponent who is nearest to it"),
    "ball_own_goal_distance": Feature("m", "distance from the ball to the goal that it defends"),
    "behind_ball": Feature("cosine", "1 with the ball straight between it and the goal that it attacks"),
    "orbit_speed": Feature("m/s", "its speed round the ball; positive towards the side behind it"),
    "meeting_time": Feature("s", "the least time in which it could reach the ball"),
    "meeting_lead": Feature("s", "how much sooner it could reach the ball than any teammate"),
    "meeting_lead_opponent": Feature("s", "how much sooner it could reach the ball than any opponent"),
    "cover_angle": Feature("cosine", "1 when, seen from the ball, it is in line with its own goal"),
    "cover_lead": Feature("s", "how much sooner than any teammate it could cut off a run at its own goal"),
    "has_ball": Feature("flag", "it has the ball under control"),
    "opponent_has_ball": Feature("flag", "an opponent has the ball under control"),
    "last_touch": Feature("flag", "it was the last to play the ball"),
    "teammate_ball": Feature("flag", "a teammate was the last to play the ball"),
    "opponent_ball": Feature("flag", "an opponent was the last to play the ball"),
    "opponent_possession": Feature("flag", "an opponent was the last to hold or kick the ball; rebounds do not count"),
    "ball_kicked": Feature("flag", "the last touch, by anyone, was a kick"),
    "ball_free_time": Feature("s", "time since anyone played the ball"),
    "carried": Feature("m", "how far it has come since it took the ball; 0 once another plays it"),
    "possession_time": Feature("s", "time since it took the ball; 0 once another plays it"),
    "since_touch": Feature("s", "time since it last played the ball"),
    "since_kick": Feature("s", "time since it last kicked"),
    "kick_speed": Feature("m/s", "the speed of its last kick"),
    "run_since_kick": Feature("m", "distance from where it last kicked"),
    "players_since_kick": Feature("count", "how often the ball has changed hands since it last kicked"),
    "goal_miss": Feature("m", "how far outside the posts the ball's path crosses the goal line; negative inside"),
    "goal_time": Feature("s", "time until the rolling ball crosses that line"),
    "is_receiver": Feature("flag", "a teammate's ball suits this robot best"),
    "receiver_distance": Feature("m", "distance from the ball to the teammate whom it suits best"),
    "receiver_miss": Feature("m", "that teammate's distance to the ball's path"),
    "receiver_angle": Feature("cosine", "whether the ball rolls straight at that teammate"),
    "receiver_spare_time": Feature(
        "s", "how long before the ball that teammate could be on its path, from a standstill"
    ),
    "receiver_lead": Feature("s", "how much sooner that teammate could reach the ball than this robot"),
    "opponent_speed": Feature("m/s", "the nearest opponent's speed"),
    "opponent_relative_speed": Feature("m/s", "that opponent's speed as seen from the robot"),
    "opponent_paired": Feature("flag", "no teammate is nearer to that opponent"),
    "opponent_time": Feature("s", "how long that opponent has been the nearest"),
    "opponent_escort": Feature("m", "how far it has travelled alongside that opponent"),
    "opponent_since_touch": Feature("s", "time since that opponent last played the ball"),
    "opponent_ball_distance": Feature("m", "that opponent's distance to the ball"),
    "opponent_goal_side": Feature("cosine", "1 straight between that opponent and the robot's own goal"),
    "opponent_ball_side": Feature("cosine", "1 straight between that opponent and the ball"),
}

TARGETS = {
    "receiver": "the teammate whom the rolling ball suits best",
    "passer": "the last other robot to play the ball",
    "carrier": "the opponent who played the ball last, or else the one nearest to it",
    "opponent": ANCHORS["opponent"],
    "teammate": ANCHORS["teammate"],
}


def feature_catalog(places: Iterable[str] = ()) -> dict[str, Feature]:
    """Every feature, in the order of the feature table's columns."""
    return PLAIN_FEATURES | {
        f"{anchor}_{name}": Feature(unit, meaning.format(ANCHORS.get(anchor, anchor)))
        for anchor in (*ANCHORS, *places)
        for name, (unit, meaning) in MEASURES.items()
    }
