"""All settings, and where each comes from: a flag beats a ROBOSCOUT_* variable, which beats the file."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError, field_validator

from roboscout.config import endpoints
from roboscout.config.recognition import RecognitionSettings
from roboscout.config.yaml_file import load_yaml, schema_problems
from roboscout.errors import InputError

_SSL_DETAILS = ("ssl_interface", "ssl_vision", "ssl_tracker", "ssl_referee", "ssl_stream")
# A reload leaves these as they are.
START_ONLY = (
    "frames",
    "events",
    "history",
    "connect",
    "keys",
    "insecure",
    "state_dir",
    "metrics",
    "ssl",
    "positions",
    *_SSL_DETAILS,
)


def _default_state_dir() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "roboscout")  # noqa: PTH111


class Settings(RecognitionSettings):
    """docs/production.md describes each."""

    frames: str = endpoints.FRAMES
    events: str = endpoints.EVENTS
    history: str = endpoints.HISTORY
    connect: tuple[str, ...] = ()
    keys: Path | None = None
    insecure: bool = False
    state_dir: Path = Field(default_factory=_default_state_dir)
    journal_events: int = Field(1_000_000, ge=1)
    silent_after_s: float = Field(5.0, gt=0)
    metrics: str | None = None
    ssl: bool = False
    ssl_interface: str | None = None
    ssl_vision: str | None = None
    ssl_tracker: str | None = None
    ssl_referee: str | None = None
    ssl_stream: str | None = Field(None, min_length=1, max_length=64)
    positions: Literal["auto", "cameras", "tracker"] = "auto"

    @field_validator("*")
    @classmethod
    def _check_path_or_address(cls, value: Any) -> Any:
        if any("\0" in str(one) for one in (value if isinstance(value, tuple) else [value])):
            raise ValueError("a null character cannot be part of it")
        try:
            return value.expanduser() if isinstance(value, Path) else value
        except RuntimeError:
            raise ValueError(f"there is no home folder {value.parts[0]}") from None

    @field_validator("connect", mode="before")
    @classmethod
    def _split_at_commas(cls, value: Any) -> Any:
        return [part.strip() for part in value.split(",")] if isinstance(value, str) else value

    @field_validator("metrics", mode="before")
    @classmethod
    def _take_a_bare_port(cls, value: Any) -> Any:
        return str(value) if type(value) is int else value

    @property
    def uses_ssl(self) -> bool:
        return self.ssl if "ssl" in self.model_fields_set else any(self.given(name) for name in _SSL_DETAILS)

    @property
    def binds_frames(self) -> bool:
        """Beside another source, the default port is left alone: the feed or a daemon may be using it."""
        return not (self.connect or self.uses_ssl) or self.given("frames") is not None

    @property
    def frame_endpoints(self) -> tuple[str, ...]:
        return (self.frames, *self.connect) if self.binds_frames else self.connect

    def given(self, name: str) -> Any:
        """The value that the user chose, or None where the default stands."""
        return getattr(self, name) if name in self.model_fields_set else None


def load_settings(config: Path | None = None, **flags: Any) -> Settings:
    """A flag that is None was not given. Paths in the file are relative to the file."""
    values: dict[str, Any] = {}
    if config:
        stored = load_yaml(config, Settings)
        for name in stored.model_fields_set:
            value = getattr(stored, name)
            values[name] = config.parent / value if isinstance(value, Path) else value
    origins = {}
    for name in Settings.model_fields:
        variable = f"ROBOSCOUT_{name.upper()}"
        if flags.get(name) is not None:
            values[name], origins[name] = flags[name], f"--{name.replace('_', '-')}"
        elif os.environ.get(variable):
            values[name], origins[name] = os.environ[variable], variable
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        lines = (
            f"{origins.get(str(problem.location[0]), config) if problem.location else 'settings'}: {problem.cause}"
            for problem in schema_problems(error)
        )
        raise InputError("\n".join(lines)) from None
