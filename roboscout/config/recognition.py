"""The settings that recognition reads."""

from pathlib import Path

from roboscout.config.yaml_file import Schema


class RecognitionSettings(Schema):
    profile: str = "ssl"
    behaviors: Path | None = None
    fitted: bool = True
