"""The kinds of value that settings and behavior files hold."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from roboscout.frames import MAX_NAME_LENGTH


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _no_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("input should be a valid number, not true or false")
    return value


AnyCase = BeforeValidator(_lower)
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH), AnyCase]
_Float = Annotated[float, BeforeValidator(_no_truth_value)]
Number = Annotated[_Float, Field(ge=-1e7, le=1e7)]
Positive = Annotated[_Float, Field(ge=1e-6, le=1e7)]
NotNegative = Annotated[_Float, Field(ge=0, le=1e7)]
Probability = Annotated[_Float, Field(gt=0, lt=1)]
