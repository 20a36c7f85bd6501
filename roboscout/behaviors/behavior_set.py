"""Finds and compiles the behaviors that one profile runs."""

from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from roboscout.archive import archives_in
from roboscout.behaviors.features.catalog import Catalog
from roboscout.behaviors.features.table import Plan
from roboscout.behaviors.hmm.chains import build_chains, successors
from roboscout.behaviors.models.fitted import FittedModel
from roboscout.behaviors.models.model_file import FittedBehavior, load_model
from roboscout.behaviors.models.written import WrittenModel
from roboscout.config.behavior import PAIR_TARGETS, Behavior, UnknownFeature, load_behavior
from roboscout.config.profile import Profile
from roboscout.config.recognition import RecognitionSettings
from roboscout.errors import InputError, suggest

LIBRARY = Path(__file__).parent / "library"
MAX_BEHAVIORS = 256
# With a name, the key of the behavior that foresees that one. No file can have this name.
_FORESEEN = "FORESEEN "


class Group:
    """The behaviors that run for each robot, or those that run for each pair. `indices` are their places in the set.

    A model's observer fills in its part of `likelihood[behavior, row, state]` in each step.
    """

    def __init__(self, whole: "BehaviorSet", paired: bool) -> None:
        self.indices = [index for index, behavior in enumerate(whole.behaviors) if behavior.paired == paired]
        self.chains = whole.chains[self.indices]
        fitted = {own: whole.fitted[index] for own, index in enumerate(self.indices) if index in whole.fitted}
        # Of a fitted behavior, the written model has no states to weigh, and at most a target to name.
        written = {
            own: whole.behaviors[index].model_copy(update={"states": {}, "when": {}} if own in fitted else {})
            for own, index in enumerate(self.indices)
        }
        # A state's time goes on in a stoppage.
        timed = any(state.at_least_s for one in written.values() for state in one.states.values())
        self.can_rest = not (timed or self.chains["in_stoppages"].any())
        self.written = WrittenModel(written, whole.profile, whole.plan, paired)
        self.models: list[WrittenModel | FittedModel] = [self.written]
        self.models += [FittedModel(fitted, whole.plan, paired)] if fitted else []


class BehaviorSet:
    """`behaviors` has one for each of `names`, and then those that foresee one. `told_as` is each one's index there."""

    def __init__(self, settings: RecognitionSettings, profile_name: str) -> None:
        self.profile_name, self.profile = profile_name, settings.find_profile(profile_name)
        self.plan = Plan(catalog := Catalog([*self.profile.places], [*self.profile.zones]))
        found, fitted = _find_behaviors(settings, profile_name, self.profile, catalog)
        if len(found) > MAX_BEHAVIORS:
            raise InputError(f"{settings.behaviors}: over the limit of {MAX_BEHAVIORS} behaviors")
        self.names = sorted(name for name, one in found.items() if not one.foresees)
        keys = self.names + [_FORESEEN + name for name in self.names if _is_foreseen(name, found, settings)]
        self.behaviors = [found[key].with_defaults(settings) for key in keys]
        self.told_as = [self.names.index(found[key].foresees or key) for key in keys]
        self.fitted = {index: fitted[key] for index, key in enumerate(keys) if key in fitted}
        self.chains = build_chains(self.behaviors)
        read = [(fitted[key].header if key in fitted else found[key]).features() for key in keys]
        families = [{catalog.find(text, True).feature.family for text in texts} for texts in read]
        self.needs_ball = np.array([any(family.needs_ball for family in own) for own in families], np.bool_)
        self.needs_field = np.array([any(family.needs_field for family in own) for own in families], np.bool_)
        for kind, target in enumerate(PAIR_TARGETS):
            within_m = max((one.within_m for one in self.behaviors if one.target == target), default=0.0)
            self.plan.range_m[kind] = within_m * self.profile.length_scale
            self.plan.range_s[kind] = max([0.0, *(x.within_s or 0.0 for x in self.behaviors if x.target == target)])
        self.groups = [Group(self, paired) for paired in ((False, True) if any(self.plan.range_m) else (False,))]

    def calibrated(self, behavior: int, probability: float) -> float:
        """A fitted behavior's signal carries the share of such signals that were right on held-out play."""
        if behavior in self.fitted:
            return self.fitted[behavior].calibrated(probability)
        return self.behaviors[behavior].comes_true if self.behaviors[behavior].foresees else probability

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
            for name, behavior in zip(self.names, self.behaviors, strict=False)
        }


def _is_foreseen(name: str, found: dict[str, Behavior], settings: RecognitionSettings) -> bool:
    return settings.foresee and _FORESEEN + name in found and found[_FORESEEN + name].paired == found[name].paired


def _key(behavior: Behavior, path: Path) -> str:
    return _FORESEEN + behavior.foresees if behavior.foresees else behavior.name or path.stem.lower()


def _first_unknown(features: Iterable[str], catalog: Catalog, paired: bool) -> str | None:
    try:
        for text in sorted(features):
            catalog.find(text, paired)
    except UnknownFeature as error:
        return error.args[0]
    return None


def _find_behaviors(
    settings: RecognitionSettings, profile_name: str, profile: Profile, catalog: Catalog
) -> tuple[dict[str, Behavior], dict[str, FittedBehavior]]:
    """A later folder's behavior replaces an earlier one's of the same name. Within a folder, a fitted one wins."""
    folders = (LIBRARY, LIBRARY / profile.extends) if profile.pitch else (LIBRARY / profile.extends,)
    shipped = {path.stem: path for folder in folders for path in behavior_files(folder)}
    wanted = shipped if profile.shipped_behaviors is None else profile.shipped_behaviors
    for name in wanted:
        if name not in shipped:
            raise InputError(f'profile {profile_name}: no shipped behavior "{name}". {suggest(name, shipped)}')
    found = {name: load_behavior(shipped[name], catalog) for name in wanted}
    warnings = {path.stem: path for folder in folders for path in behavior_files(folder / "foresight")}
    found |= {_FORESEEN + name: load_behavior(warnings[name], catalog) for name in wanted if name in warnings}
    fitted: dict[str, FittedBehavior] = {}

    def add_fitted(folder: Path, only: Container[str] | None = None) -> None:
        for path in archives_in(folder) if settings.fitted else ():
            model = load_model(path)
            behavior, name = model.header.behavior, _key(model.header.behavior, path)
            if model.serves(profile_name, profile) and (only is None or name in only):
                if cause := _first_unknown(model.header.features(), catalog, behavior.paired):
                    raise InputError(f"{path}: not a usable model ({cause})\n  Use the settings of its fit.")
                if name in found and not (model.target_network or behavior.target or found[name].paired):
                    behavior = behavior.model_copy(update={"target": found[name].target})
                found[name], fitted[name] = behavior, model

    for folder in (LIBRARY / profile.extends, LIBRARY / profile.extends / "foresight"):
        add_fitted(folder, {*found})
    if settings.behaviors:
        if not settings.behaviors.is_dir():
            raise InputError(f"{settings.behaviors}: no such folder of behaviors")
        for folder in (settings.behaviors, settings.behaviors / profile_name):
            for name, behavior in _load_folder(folder, settings, catalog).items():
                found[name] = behavior
                fitted.pop(name, None)
            add_fitted(folder)
    known = {*found, *(path.stem for path in LIBRARY.rglob("*.yaml"))}
    for name in {one.foresees for one in found.values() if one.foresees} - known:
        raise InputError(f'{settings.behaviors}: there is no behavior "{name}" to foresee. {suggest(name, known)}')
    return found, fitted


def behavior_files(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() in (".yaml", ".yml"))


def _load_folder(folder: Path, settings: RecognitionSettings, catalog: Catalog) -> dict[str, Behavior]:
    """Every file's mistakes are reported at once. A behavior about another profile's zone is left to that profile."""
    paths: dict[str, Path] = {}
    behaviors, mistakes, of_any_profile = {}, [], Catalog(settings.places(), settings.zones())
    for path in behavior_files(folder):
        try:
            behavior = load_behavior(path, of_any_profile)
        except InputError as error:
            mistakes.append(str(error))
            continue
        name = _key(behavior, path)
        if paths.setdefault(name, path) != path:
            mistakes.append(f'{path}: {paths[name].name} is also called "{name.lower()}"\n  Rename one of the two.')
        if not _first_unknown(behavior.features(), catalog, behavior.paired):
            behaviors[name] = behavior
    if mistakes:
        raise InputError("\n".join(mistakes))
    return behaviors
