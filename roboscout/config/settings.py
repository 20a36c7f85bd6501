"""All settings, and where each comes from: a flag beats a ROBOSCOUT_* variable, which beats the file."""

import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from roboscout.config.recognition import RecognitionSettings
from roboscout.config.yaml_file import load_yaml, schema_problems
from roboscout.errors import InputError


class Settings(RecognitionSettings):
    frames: str = "tcp://127.0.0.1:5555"
    events: str = "tcp://127.0.0.1:5556"
    history: str = "tcp://127.0.0.1:5557"


def load_settings(config: Path | None = None, **flags: Any) -> Settings:
    """A flag that is None was not given. Paths in the file are relative to the file."""
    values: dict[str, Any] = {}
    if config:
        stored = load_yaml(config, Settings)
        for name in stored.model_fields_set:
            value = getattr(stored, name)
            values[name] = config.parent / value.expanduser() if isinstance(value, Path) else value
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
