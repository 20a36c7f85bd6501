"""What is known of one stream's world, as records that kernels share, and the geometry that they all use."""

import math
import mmap
from typing import Any

import msgspec
import numpy as np
from numpy.typing import DTypeLike, NDArray

from roboscout.config.coordinates import METRES
from roboscout.config.profile import MAX_PLACES, Profile
from roboscout.config.zones import MAX_CORNERS, MAX_ZONES
from roboscout.frames import MAX_OBJECTS, MAX_ROBOTS, MAX_SIGNALS, Field
from roboscout.kernel import inline_kernel

Record = Any
Records = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# Each robot and object has a slot. The extra last one is never present, so NOBODY is always a safe index.
MAX_SLOTS = MAX_ROBOTS + MAX_OBJECTS + 32
NOBODY = MAX_SLOTS
# An object is tracked like a robot of this team, which no frame can name.
OBJECTS = ""
NEVER = -1e30
# Frame times that are meant to be equal differ by this much after rounding, even in the Unix epoch.
ROUNDING_S = 1e-6
# Features keep their history, and networks run, in the frame that is nearest to each multiple of this.
SAMPLE_S = 0.1


def record(floats: str = "", ints: str = "", flags: str = "", **others: Any) -> np.dtype[Any]:
    typed = ((floats, "f8"), (ints, "i8"), (flags, "?"))
    fields = [(name, kind) for names, kind in typed for name in names.split()]
    return np.dtype([*fields, *others.items()], align=True)


def paged_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """Zeros that begin on a page. Pages that are never written take no memory, so tables are sized for the limits."""
    size = max(math.prod(shape) * np.dtype(dtype).itemsize, 1)
    return np.ndarray(shape, dtype, mmap.mmap(-1, size, access=mmap.ACCESS_COPY))


_PROFILE_NUMBERS = [name for name, field in Profile.model_fields.items() if field.annotation in (float, bool)]

# A frame's names for the sizes in a profile.
FIELD_SIZES = {"length": "field_length_m", "width": "field_width_m", "goal_width": "goal_width_m"}

# A reading is `new` in its frame, and `sighted` in each step if it is still `offered` after cleaning.
_READING = (
    "new_x new_y age_s read_x read_y step_x step_y changed_t frozen_s thawed_s jump_x jump_y"
    " sighted_t sighted_x sighted_y"
)
# `x` to `vy` are the estimate for the present step; `seen_*` and `var_*` are the filter at the last good sighting.
_MOTION = "x y vx vy raw_x raw_y seen_t seen_x seen_y seen_vx seen_vy var_x cov_xv var_v"
# `seen`: in this very step, at raw_x, raw_y. `present`: tracked, and neither ghost nor object.
_TRACK_FLAGS = "offered at_zero lost jumped sighted seen present"

ROBOT = record(
    floats=f"{_READING} {_MOTION} new_heading sighted_heading heading face_x face_y front_x front_y"
    " unseen_s usual_step_s trust_s longest_coast_s leap_x leap_y shift_x shift_y"
    " raw_dx raw_dy own_noise_m steps mean_x mean_y parked_s attack left_vote vote_x vote_y steady_s"
    " touched_t kicked_t kick_speed kick_x kick_y restart_t",
    ints="team kick_turn",
    flags=f"{_TRACK_FLAGS} read_elsewhere named_keeper is_object tracked",
    signals=("f8", (MAX_SIGNALS,)),
)

BALL = record(
    floats=f"{_READING} {_MOTION} new_z z z_t flight_s bend_t moved_t turned_t hit_t touched_t taken_t taken_x taken_y"
    " place_until restart_until restart_t spot_x spot_y"
    " held_t held_dx held_dy touch_vx touch_vy touch_face_x touch_face_y"
    " line_since line_t0 line_t line_x line_y line_z sum_t sum_tt sum_x sum_y sum_tx sum_ty",
    # `turn` counts how often the ball has changed hands.
    ints="holder toucher previous owner hitter turn unmatched",
    flags=f"{_TRACK_FLAGS} placed leapt kicked restart_stands",
)

WORLD = record(
    # `stamp` is the frame's own time and `frame_t` the mended one, which `t` reaches in one step or several.
    floats=" ".join(_PROFILE_NUMBERS) + " t dt stamp frame_t least_noise_m measured_noise_m noise_steps"
    " sample_due_t sampled_t since_sample_s"  # steps.py
    " period_s period_frames burst_s burst_frames uneven irregular anchor_t since_anchor behind_s"  # respacing.py
    " to_metres heading_scale heading_offset jitter mirrored_s"  # readings.py
    " looked_t reach_x reach_y mirrored_votes other_votes"  # pitch.py and headings.py
    " stopped_t watched_s played_s no_ball_s longest_no_ball_s",
    ints="slots teams places zones left_team steps_left float32_stamps looks misfit long_strides",
    # `fresh`: the first frame of the stream, after a gap, or after the robots were put back. `has_ball`: ever.
    flags="playing fresh was_fresh has_ball ends_given field_given respacing in_parts was_in_parts putting_back"
    " put_back anew origin_is_open origin_moved ends_reached headings_mirrored sampling resuming was_stopped",
    to_ours=("f8", (2, 3)),
    place_x=("f8", (MAX_PLACES,)),
    place_y=("f8", (MAX_PLACES,)),
    first_corner=("i8", (MAX_ZONES + 1,)),
    zone_radius=("f8", (MAX_ZONES,)),
    corner_x=("f8", (MAX_ZONES * MAX_CORNERS,)),
    corner_y=("f8", (MAX_ZONES * MAX_CORNERS,)),
    misfit_share=("f8", (7,)),
    ball=BALL,
)


class World:
    """`state` and `ball` hold one record each."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.state = state = np.zeros(1, WORLD)
        self.robots = paged_zeros((MAX_SLOTS + 1,), ROBOT)
        self.ball = state["ball"]
        for name in _PROFILE_NUMBERS:
            state[name] = getattr(profile, name)
        state["least_noise_m"], state["measured_noise_m"], state["playing"] = profile.noise_m, profile.noise_m, True
        self._lay_out_floor()
        state["t"] = state["stamp"] = state["looked_t"] = state["stopped_t"] = NEVER
        for name in ("bend_t", "hit_t", "seen_t", "place_until", "restart_until", "restart_t"):
            self.ball[name] = NEVER
        for name in ("x", "y", "vx", "vy"):
            self.robots[name][NOBODY] = np.nan
        (xx, xy), (yx, yy) = profile.rotation()
        turn = (xx * yy - xy * yx) * (-1 if profile.headings == "clockwise" else 1)
        state["heading_scale"] = turn * (math.pi / 180 if profile.heading_units == "degrees" else 1)
        state["heading_offset"], state["to_metres"] = math.atan2(yx, xx), METRES[profile.units]
        self._place_origin()

    def set_field(self, field: Field) -> None:
        """A size that is far too large for the profile is in millimetres, or in the positions' units."""
        state, sizes = self.state, {}
        for name, size in msgspec.to_builtins(field).items():
            ratio = size / getattr(self.profile, FIELD_SIZES[name])
            sizes[FIELD_SIZES[name]] = (
                size / 1000 if ratio > 200 else size * state["to_metres"][0] if ratio > 20 else size
            )
        state["field_given"] |= field.length is not None
        if any(state[name] != size for name, size in sizes.items()):
            for name, size in sizes.items():
                state[name] = size
            state["looks"], state["looked_t"], state["ends_reached"], state["misfit"] = 0, NEVER, False, 0
            self._place_origin()

    def _lay_out_floor(self) -> None:
        state, places, zones = self.state[0], self.profile.places.values(), self.profile.zones.values()
        state["places"], state["zones"] = len(places), len(zones)
        for index, place in enumerate(places):
            state["place_x"][index], state["place_y"][index] = place.x, place.y
        for index, zone in enumerate(zones):
            first = state["first_corner"][index]
            after = state["first_corner"][index + 1] = first + len(zone.outline())
            state["corner_x"][first:after], state["corner_y"][first:after] = np.transpose(zone.outline())
            state["zone_radius"][index] = zone.radius or 0.0

    def _place_origin(self) -> None:
        state, profile = self.state, self.profile
        to_ours, origin = np.array(profile.rotation()) * METRES[profile.units], profile.origin
        if origin == "corner":
            centre = np.sign(to_ours.sum(axis=1)) * (state["field_length_m"][0] / 2, state["field_width_m"][0] / 2)
        else:
            centre = to_ours @ ((0.0, 0.0) if isinstance(origin, str) else (origin.x, origin.y))
        state["to_ours"] = np.column_stack([to_ours, 0.0 - centre])
        # Places are given in the coordinates that the user expects, which must then stay as they are.
        state["origin_is_open"] = "origin" not in profile.model_fields_set and not (profile.places or profile.zones)

    def clear_slot(self, slot: int, team: int) -> None:
        """An object's team is -1."""
        self.robots[slot] = np.zeros((), ROBOT)
        robot = self.robots[slot]
        robot["team"], robot["is_object"], robot["front_x"], robot["signals"] = team, team < 0, 1.0, np.nan
        robot["seen_t"] = robot["sighted_t"] = robot["touched_t"] = robot["kicked_t"] = robot["restart_t"] = NEVER
        self.state["teams"] = max(self.state["teams"][0], team + 1)
        for role in ("holder", "toucher", "previous", "owner"):
            if self.ball[role] == slot:
                self.ball[role] = NOBODY


@inline_kernel
def norm(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inline_kernel
def cosine(ax: float, ay: float, bx: float, by: float) -> float:
    """Of the angle between two vectors; 0 if one has no length."""
    return (ax * bx + ay * by) / math.sqrt((ax * ax + ay * ay) * (bx * bx + by * by) + 1e-18)


@inline_kernel
def nearest_step(dx: float, dy: float, vx: float, vy: float, most: float) -> float:
    """The s in [0, most] that brings s * (vx, vy) nearest to (dx, dy)."""
    return min(max((dx * vx + dy * vy) / (vx * vx + vy * vy + 1e-18), 0.0), most)


@inline_kernel
def roll_s(world: Record, elapsed_s: float) -> float:
    """A free ball covers its present velocity times this in `elapsed_s`."""
    return (1.0 - math.exp(-world.ball_drag_per_s * elapsed_s)) / world.ball_drag_per_s
