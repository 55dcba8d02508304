"""A server's files of our own making: the bundled stock figures, with some rows changed."""

import struct

from petbalance.scenarios.importers.world.columns import FLOATS, LAYOUTS, NAME
from petbalance.scenarios.importers.world.rows import DBC_TABLES
from petbalance.scenarios.importers.world.stock import stock_rows

RAKE = 59886  # Rank 6.
# Rank 6 hits for 100 to 120, ticks four times for 41 to 47, and costs 15.
STRONGER_RAKE = {
    "Spell.dbc": {RAKE: {"effectbasepoints_1": 99, "effectbasepoints_2": 40, "manacost": 15, "durationindex": 29}}
}
RAKE_BY_HAND = {"min": 100, "max": 120, "tick_min": 41, "tick_max": 47, "cost": 15, "ticks": 4}

_VENOM_FANG = {
    **{NAME: "Venom Fang", "spelllevel": 1, "powertype": 2, "manacost": 30, "recoverytime": 8000},
    **{"startrecoverycategory": 133, "startrecoverytime": 1500, "defensetype": 2, "schoolmask": 8},
    **{"spellclassset": 9, "spellclassmask_2": 0x10000000, "durationindex": 29},
    **{"effect_1": 2, "effectbasepoints_1": 199, "effectdiesides_1": 61, "effectbonusmultiplier_1": 0.25},
    **{"effect_2": 6, "effectaura_2": 3, "effectbasepoints_2": 29, "effectdiesides_2": 1, "effectauraperiod_2": 3000},
    **{"implicittargeta_1": 6, "implicittargeta_2": 6},
}
_CLAW_RANKS = (16827, 16828, 16829, 16830, 16831, 16832, 3010, 3009, 27049, 52471, 52472)
_CATS_PASSIVE = 17210
BASILISK = {
    "Spell.dbc": {900001: _VENOM_FANG},
    "CreatureFamily.dbc": {
        60: {NAME: "Basilisk", "skillline_1": 900, "skillline_2": 270, "petfoodmask": 3, "pettalenttype": 2}
    },
    "SkillLineAbility.dbc": {
        90000 + at: {"skillline": 900, "spell": spell, "acquiremethod": 2}
        for at, spell in enumerate((900001, _CATS_PASSIVE, *_CLAW_RANKS))
    },
}
BASILISK_BY_HAND = {
    "families": {"basilisk": {"abilities": ["venom_fang", "claw"], "tree": "cunning", "diet": ["meat", "fish"]}},
    "abilities": {
        "venom_fang": {
            **{"cost": 30, "cooldown_s": 8, "gcd_s": 1.5, "school": "nature", "min": 200, "max": 260},
            **{"sp_coefficient": 0.25, "ticks": 4, "tick_min": 30, "tick_max": 30},
        }
    },
}


def dbc_bytes(name, edits=None):
    """A DBC file of the stock records. `edits` gives columns by id, or None to leave a record out."""
    records = {key[0]: dict(row) for key, row in stock_rows().table(name).items()}
    for id_, columns in (edits or {}).items():
        records[id_] = None if columns is None else {**records.get(id_, {"id": id_}), **columns}
    columns = LAYOUTS[DBC_TABLES[name]]
    layout = struct.Struct("<" + "".join("f" if column in FLOATS else "i" for column in columns))
    strings = bytearray(b"\0")
    packed = []
    for record in filter(None, records.values()):
        offset = len(strings)
        strings += record.get(NAME, "").encode() + b"\0"
        packed.append(layout.pack(*(offset if column == NAME else record.get(column, 0) for column in columns)))
    header = struct.pack("<4s4I", b"WDBC", len(packed), len(columns), layout.size, len(strings))
    return header + b"".join(packed) + strings


def dbc_folder(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, edits in files.items():
        (folder / name).write_bytes(dbc_bytes(name, edits))
    return folder


def mpq_file(path, contents):
    """An archive of these files' bytes, compressed as the client's are."""
    import mpq

    path.parent.mkdir(parents=True, exist_ok=True)
    options = mpq.FileCreateOptions.compressed(mpq.COMPRESSION_ZLIB, mpq.COMPRESSION_ZLIB)
    with mpq.Writer(str(path), max_files=16) as writer:
        for name, content in contents.items():
            writer.add(f"DBFilesClient\\{name}", content, options)
    return path


def mpq_of(path, files):
    return mpq_file(path, {name: dbc_bytes(name, edits) for name, edits in files.items()})
