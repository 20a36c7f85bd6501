"""Finds and compiles the behaviors that one profile runs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

from roboscout.behaviors.chains import build_chains, successors
from roboscout.behaviors.reasons import Reason
from roboscout.behaviors.world import Floats, Ints, World
from roboscout.behaviors.written import WrittenModel
from roboscout.config.behavior import Behavior, load_behavior
from roboscout.config.features import feature_catalog
from roboscout.config.profile import Profile
from roboscout.config.recognition import RecognitionSettings
from roboscout.errors import InputError, suggest

LIBRARY = Path(__file__).parent / "library"
MAX_BEHAVIORS = 256


class Observer(Protocol):
    def observe(self) -> None:
        """After tracking, fill this model's part of `likelihood[behavior, state, slot]` and `target[behavior, slot]`.

        The loop changes every likelihood but 0 and 1 in place, so write those anew in each frame.
        """

    def reasons(self, behavior: int, state: int, slot: int) -> list[Reason]:
        """What spoke against a state in the last frame, worst first; nothing for another model's behavior."""


class ObservationModel(Protocol):
    """Written conditions or a fitted network. One model serves all streams; each stream has its own observer."""

    def observer(self, world: World, likelihood: Floats, target: Ints) -> Observer: ...


class Repertoire:
    def __init__(self, settings: RecognitionSettings, profile_name: str) -> None:
        self.profile_name = profile_name
        self.profile = settings.find_profile(profile_name)
        found = _find_behaviors(settings, profile_name, self.profile)
        if len(found) > MAX_BEHAVIORS:
            raise InputError(f"{settings.behaviors}: over the limit of {MAX_BEHAVIORS} behaviors")
        self.names = sorted(found)
        self.behaviors = [found[name].with_defaults(settings) for name in self.names]
        self.chains = build_chains(self.behaviors)
        self.models: list[ObservationModel] = [WrittenModel(dict(enumerate(self.behaviors)), self.profile)]

    def diagrams(self) -> dict[str, Any]:
        return {
            name: {
                "states": [{"name": own, "kind": state.kind} for own, state in behavior.all_states().items()],
                "edges": [
                    [own, following]
                    for own, state in behavior.all_states().items()
                    for following in successors(state)
                    if following != own
                ],
            }
            for name, behavior in zip(self.names, self.behaviors, strict=True)
        }


def _find_behaviors(settings: RecognitionSettings, profile_name: str, profile: Profile) -> dict[str, Behavior]:
    """A later folder's behavior replaces an earlier one's of the same name."""
    shipped = {path.stem: path for folder in (LIBRARY, LIBRARY / profile.extends) for path in behavior_files(folder)}
    wanted = shipped if profile.shipped_behaviors is None else profile.shipped_behaviors
    for name in wanted:
        if name not in shipped:
            raise InputError(f'profile {profile_name}: no shipped behavior "{name}". {suggest(name, shipped)}')
    found = {name: load_behavior(shipped[name]) for name in wanted}
    if settings.behaviors:
        if not settings.behaviors.is_dir():
            raise InputError(f"{settings.behaviors}: no such folder of behaviors")
        for folder in (settings.behaviors, settings.behaviors / profile_name):
            found |= _load_folder(folder, settings, profile)
    return found


def behavior_files(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() in (".yaml", ".yml"))


def _load_folder(folder: Path, settings: RecognitionSettings, profile: Profile) -> dict[str, Behavior]:
    """Every file's mistakes are reported at once. A behavior about another profile's place is left to that profile."""
    paths: dict[str, Path] = {}
    behaviors, mistakes = {}, []
    for path in behavior_files(folder):
        try:
            behavior = load_behavior(path, settings.places())
        except InputError as error:
            mistakes.append(str(error))
            continue
        name = behavior.name or path.stem.lower()
        if paths.setdefault(name, path) != path:
            mistakes.append(f'{path}: {paths[name].name} is also called "{name}"\n  Rename one of the two.')
        if behavior.features() <= feature_catalog(profile.places).keys():
            behaviors[name] = behavior
    if mistakes:
        raise InputError("\n".join(mistakes))
    return behaviors
