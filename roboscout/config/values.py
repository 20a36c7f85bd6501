"""The kinds of value that settings and behavior files hold."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from roboscout.frames import MAX_NAME_LENGTH


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


AnyCase = BeforeValidator(_lower)
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH), AnyCase]
Number = Annotated[float, Field(strict=True, ge=-1e7, le=1e7)]
Positive = Annotated[float, Field(strict=True, ge=1e-6, le=1e7)]
NotNegative = Annotated[float, Field(strict=True, ge=0, le=1e7)]
Probability = Annotated[float, Field(strict=True, gt=0, lt=1)]
