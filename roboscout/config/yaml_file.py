"""Reads a YAML file into a schema, and reports every mistake with its line and likely fix."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from roboscout.errors import InputError, suggest

MAX_YAML_BYTES = 262_144
MAX_YAML_DEPTH = 32

Location = tuple[str | int, ...]


class Problem(NamedTuple):
    location: Location
    cause: str
    fix: str = ""


class Schema(BaseModel):
    """Base of everything that is read from YAML: no unknown keys, no NaN, no changes afterwards."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _prepare_keys(cls, data: Any) -> Any:
        """Takes keys in any letter case and an empty one as not given, and gives each unknown one its suggestion."""
        if not isinstance(data, dict):
            return data
        folded = {str(key).lower(): value for key, value in data.items()}
        if len(folded) < len(data):
            raise PydanticCustomError("repeated_key", "two keys differ only in letter case")
        known = cls.model_fields
        given = {key: value for key, value in folded.items() if value is not None}
        return given | {key: _Unknown(suggest(key, known)) for key in folded if key not in known}


class _Unknown(NamedTuple):
    fix: str


SchemaT = TypeVar("SchemaT", bound=Schema)


def load_yaml(
    path: Path, schema: type[SchemaT], cross_check: Callable[[dict[str, Any]], Iterable[Problem]] | None = None
) -> SchemaT:
    """`cross_check` sees the raw mapping, so that its findings are reported together with the schema's."""
    root, data = _parse(path)
    lines = [_describe(path, node, problem) for node, problem in _repeated_keys(root, ())]
    problems = list(cross_check(data)) if cross_check and isinstance(data, dict) else []
    try:
        result = schema.model_validate(data)
    except ValidationError as error:
        problems += schema_problems(error)
    lines += [_describe(path, _node_at(root, problem.location), problem) for problem in problems]
    if lines:
        raise InputError("\n".join(text for _, text in sorted(lines)))
    return result


def top_level_keys(path: Path) -> set[str]:
    return {str(name).lower() for name, _, _ in _children(_parse(path)[0])}


def schema_problems(error: ValidationError) -> list[Problem]:
    return [_problem(details) for details in error.errors()]


def _problem(details: ErrorDetails) -> Problem:
    location, given = details["loc"], details["input"]
    if isinstance(given, _Unknown):
        return Problem(location, "unknown key", given.fix)
    if details["type"] == "missing":
        return Problem(location, "this key is required", f'Add "{location[-1]}:".')
    if details["type"] in ("model_type", "dict_type"):
        return Problem(location, 'expected "key: value" entries here', "Check the indentation and the colons.")
    cause = details["msg"].removeprefix("Value error, ").removesuffix(", unable to parse string as a number")
    shown = f", not {given!r:.60}" if isinstance(given, str | int | float) and details["type"] != "value_error" else ""
    comma = isinstance(given, str) and re.fullmatch(r"-?\d+,\d+", given)
    return Problem(location, cause[0].lower() + cause[1:] + shown, "Write decimals with a point." if comma else "")


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """YAML 1.2 scalars: 1e-3 is a number; on, no, 010 and 1:30 hold no surprises."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]{1,18}",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))


def _parse(path: Path) -> tuple[yaml.Node | None, Any]:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_YAML_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(source) > MAX_YAML_BYTES:
        raise InputError(f"{path}: over the limit of {MAX_YAML_BYTES} bytes for a YAML file")
    try:
        _refuse_aliases_and_depth(source)
        loader = _Loader(source)
        root = loader.get_single_node()
        data = loader.construct_document(root) if root else None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}:{line}: {error.problem}\n"
            '  Check this line and the one above: use plain spaces, write "key: value", start a title with "#".'
        ) from None
    except yaml.reader.ReaderError as error:
        line = source[: error.position].count(b"\n") + 1
        raise InputError(f"{path}:{line}: {error.reason}\n  Save the file as UTF-8.") from None
    except (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: a value does not fit its !!tag ({error})\n  Remove the tag.") from None
    return root, {} if data is None else data


def _refuse_aliases_and_depth(source: bytes) -> None:
    """Both let a small file cost unbounded time or stack."""
    depth = 0
    for event in yaml.parse(source, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        mark: Any = event.start_mark
        if isinstance(event, yaml.AliasEvent):
            raise yaml.MarkedYAMLError(problem="aliases are not supported: write the value out", problem_mark=mark)
        if depth > MAX_YAML_DEPTH:
            raise yaml.MarkedYAMLError(problem=f"nested over {MAX_YAML_DEPTH} levels deep", problem_mark=mark)


def _children(node: yaml.Node | None) -> Iterator[tuple[str | int, yaml.Node, yaml.Node]]:
    """Each child's name, the node that marks its line, and its value."""
    if isinstance(node, yaml.MappingNode):
        yield from ((str(key.value), key, value) for key, value in node.value)
    elif isinstance(node, yaml.SequenceNode):
        yield from ((index, item, item) for index, item in enumerate(node.value))


def _repeated_keys(node: yaml.Node | None, location: Location) -> Iterator[tuple[yaml.Node, Problem]]:
    seen = set()
    for name, key, value in _children(node):
        if name in seen:
            yield key, Problem((*location, name), "this key is given twice", "Keep one of the two.")
        seen.add(name)
        yield from _repeated_keys(value, (*location, name))


def _node_at(root: yaml.Node | None, location: Location) -> yaml.Node | None:
    """The deepest node on the way: a missing key is reported at its parent."""
    marker = node = root
    for part in location:
        for name, key, value in _children(node):
            if str(name).lower() == str(part).lower():
                marker, node = key, value
                break
    return marker


def _describe(path: Path, node: yaml.Node | None, problem: Problem) -> tuple[int, str]:
    line = node.start_mark.line + 1 if node else 1
    place = ".".join(map(str, problem.location))
    text = f"{path}:{line}: " + (f"{place}: " if place else "") + problem.cause
    return line, text + (f"\n  {problem.fix}" if problem.fix else "")
