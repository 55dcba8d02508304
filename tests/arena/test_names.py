"""The names that carry structure. Rolls follow from them, so their spellings are pinned."""

import pytest

from petbalance.scenarios.skirmish import names
from petbalance.scenarios.skirmish.names import AbilityName


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("rend", AbilityName("rend")),
        ("rend~tick", AbilityName("rend", part="tick")),
        ("~pull", AbilityName("", part="pull")),
        ("0@bite~renewal", AbilityName("bite", part="renewal", unit=0)),
    ],
)
def test_an_abilitys_name_is_read_as_it_is_written(text, name):
    assert (str(name), AbilityName.parse(text)) == (text, name)


def test_an_aura_leads_back_to_its_row():
    renewed = names.unit_aura(3, names.conditional_aura("rage", 0))
    assert (renewed, names.aura_row(renewed), names.is_conditional(renewed)) == ("u3/rage/while0", "rage", True)
    assert names.aura_row(names.unit_aura(12, "enrage" + names.PROC)) == "enrage"
    assert names.aura_row(names.unit_aura(0, "~leave")) == names.aura_row("hurt_by/fire") == ""
