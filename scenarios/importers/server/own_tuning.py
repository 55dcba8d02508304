"""A scenario's own `[tuning]`, as the base of a tuning file that is given as a patch.

`--set` and `extends` replace a key's value. A patch builds on it: "*1.1" is a tenth more than the scenario has.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ...game.documents import Document
from ...game.relative import TABLE, factor_of, is_of_table, times
from ...game.row_index import at_rank, settled_list
from ...game.tuning import Place, split_key, tuned_places
from ...inputs.errors import ScenarioError, blamed_on
from ...inputs.fields import flattened
from ...inputs.names import folded, snake
from .scenario_rows import catalog_of

_TUNING = "tuning."
_NOT_OF_PETS = "?"  # Before the name of a row that the pets' tables lack.


class _Entry(NamedTuple):
    key: str  # A spelling that sets this one number, without `tuning.`.
    value: Any


def tuning_key(override: str) -> str:
    """An override's key within `[tuning]`, or "" if it is of another section."""
    section, _, key = override.partition(".")
    return key if snake(section) == "tuning" else ""


class OwnTuning:
    """Translates between a patch's keys and the overrides that have the same effect on one scenario."""

    def __init__(self, document: Document) -> None:
        self._entries: dict[Place, _Entry] = {}
        self._narrower: dict[Place, list[Place]] = defaultdict(list)  # The entries that would hide a place's value.
        written = flattened(document.data.get("tuning"))
        if not written or not isinstance(written, dict):
            return
        self._catalog = catalog_of(document)
        with blamed_on(document.source):
            for key, value in written.items():
                if value is not None:
                    factor_of(value, key)  # A bad factor is the scenario's fault, and not the patch's.
                    self._entries |= {place: _Entry(name, value) for place, name in self._places(key).items()}
        for place, entry in self._entries.items():
            for broader in self._broader(place, entry):
                self._narrower[broader].append(place)

    def overrides_for(self, patch: Mapping[str, Any]) -> dict[str, Any]:
        """The overrides that do what a patch does.

        A factor multiplies the scenario's value. A factor or a number also reaches the scenario's narrower tuning,
        such as one rank's, which would otherwise hide it.
        """
        overrides: dict[str, Any] = {}
        stated: set[Place] = set()
        reached: dict[Place, Any] = {}
        for written, value in patch.items():
            key = tuning_key(written)
            places = self._places(key) if key and self._entries else {}
            stated.update(places)
            if not places or is_of_table(value):
                overrides[written] = value
                continue
            factor = factor_of(value, key)
            for place, name in places.items():
                entry = _Entry(name, value) if factor is None else self._multiplied(place, name, value, factor)
                overrides[_TUNING + entry.key] = entry.value
                for narrower in self._narrower.get(place, ()):
                    reached[narrower] = self._reaching(narrower, value, factor)
        hidden = {place: value for place, value in reached.items() if place not in stated}
        return overrides | {_TUNING + self._entries[place].key: value for place, value in hidden.items()}

    def patch_for(self, overrides: Mapping[str, Any]) -> dict[str, Any]:
        """The patch that does what these overrides do. It does the same as overrides, or pasted into the scenario."""
        patch = {}
        kept: dict[Place, _Entry] = {}  # Narrower tuning, which a number in a patch would replace.
        for written, value in overrides.items():
            patch[written] = value
            places = self._places(key) if self._entries and (key := tuning_key(written)) else {}
            for place in places:
                narrower = self._narrower.get(place, ())
                if narrower or self._base_of(place) is not None:
                    patch[written] = _of_table(value)
                if not is_of_table(patch[written]):
                    kept |= {each: self._entries[each] for each in narrower}
        stated = {place for key in filter(None, map(tuning_key, overrides)) if kept for place in self._places(key)}
        return patch | {_TUNING + key: _of_table(value) for place, (key, value) in kept.items() if place not in stated}

    def _places(self, key: str) -> dict[Place, str]:
        """Each number that a key sets, with a key for it alone. A class's or an arena's goes by its spelling."""
        with suppress(ScenarioError):
            places = tuned_places(self._catalog.spells, self._catalog.families, key)
            return {place: key if len(places) == 1 else place.key for place in places}
        with suppress(ScenarioError):  # Resolving the scenario says what is wrong with it.
            row, part, field = split_key(key)
            return {Place(_NOT_OF_PETS + folded(row), part, folded(field)): key}
        return {}

    def _broader(self, place: Place, entry: _Entry) -> Iterator[Place]:
        """The places whose value an entry hides. A family's factor hides nothing, as it multiplies what it inherits."""
        families = self._catalog.families
        if place.rank:
            yield place._replace(part="")
        elif place.row in families.rows and factor_of(entry.value, entry.key) is None:
            ancestors = families.lineage(place.row)[:-1]
            yield from (place._replace(row=row) for row in ancestors if families.rows[row].get("abstract"))

    def _base_of(self, place: Place) -> Any:
        """The scenario's tuning that setting this place would replace, or None."""
        if place in self._entries:
            return self._entries[place].value
        whole = self._entries.get(place._replace(part=""))
        return _at(place, whole.value) if whole and place.rank and _is_of_pets(place) else None

    def _multiplied(self, place: Place, name: str, value: str, factor: float) -> _Entry:
        key = self._entries[place].key if place in self._entries else name
        base = self._base_of(place)
        return _Entry(key, value if base is None else times(base, factor, name))

    def _reaching(self, narrower: Place, value: Any, factor: float | None) -> Any:
        """What a patch's value makes of a narrower entry. A class's tuning acts in turn, so its factors stay."""
        key, own = self._entries[narrower]
        if factor is None:
            return _at(narrower, value)
        stays = not _is_of_pets(narrower) and factor_of(own, key) is not None
        return own if stays else times(own, factor, key)


def _is_of_pets(place: Place) -> bool:
    return not place.row.startswith(_NOT_OF_PETS)


def _at(place: Place, value: Any) -> Any:
    """A value for one place, from one that may be a list by rank."""
    return at_rank(settled_list(place.field, value), place.rank) if place.rank else value


def _of_table(value: Any) -> Any:
    """A factor in the spelling that leaves a scenario's own value aside. Any other value is left as it is."""
    return TABLE + value.strip() if isinstance(value, str) and value.strip().startswith("*") else value
