"""Pet scenarios: from a file to a plan for the timeline kernel.

`setup.set_up` goes through two stages, because no stat is known until every aura is:

1. Each pet gets a `Loadout`: its spells, and a slot for each aura that it can ever wear (`roster`, `loadout`, `buffs`).
2. Each loadout becomes a `PetState` (stats, health, travel, resource), and then a `Unit` with abilities and procs.

Any float here may stand for many cells of a sweep. Read the rule in `game/bundles.py` before you change this package.
"""
