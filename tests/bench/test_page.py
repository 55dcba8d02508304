"""The workbench in a browser, used as a designer would use it."""

import json
import shlex

import pytest

pytestmark = pytest.mark.slow
expect = pytest.importorskip("playwright.sync_api").expect

KEY = "claw.ap_coefficient"


def field(page, key):
    return page.get_by_label(key, exact=True)


def enter(control, text):
    control.fill(text)
    control.press("Enter")


def edit(page, key, text):
    if not field(page, key).count():
        enter(page.get_by_label("Find a tuning key"), key)
    enter(field(page, key), text)


def settled(page, containing=""):
    """The headline, once it has this text and every chart is up to date."""
    expect(page.locator(".headline")).to_contain_text(containing or "DPS")
    expect(page.locator(".status")).to_contain_text("Up to date")
    return page.locator(".headline p").inner_text()


def chart_data(page, name, column):
    return page.evaluate(f"Array.from(Bokeh.documents[0].get_model_by_name('{name}').data['{column}'])")


def view(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def download(page, name, folder):
    with page.expect_download(timeout=120_000) as started:
        page.get_by_role("link", name=name).click()
    started.value.save_as(folder / name)
    return (folder / name).read_bytes()


def test_an_edit_moves_every_chart_and_the_command_line_gives_the_same(
    open_page, workbench, cli, tmp_path, monkeypatch, keep_picture
):
    page = open_page()
    settled(page)
    spreads = chart_data(page, "levels", "edited")
    edit(page, KEY, "0.5")  # A newer edit cancels this one.
    edit(page, KEY, "0.14")
    expect(field(page, KEY)).to_have_value("0.14")
    headline = settled(page, "against the base")
    keep_picture(page, "tune")
    assert chart_data(page, "levels", "base") == spreads != chart_data(page, "levels", "edited")
    assert chart_data(page, "distribution", "base") != chart_data(page, "distribution", "edited")
    assert workbench.tuning == {KEY: 0.14} and workbench.result.mean > workbench.base.mean
    assert not page.locator("#injected").count()

    view(page, "Take away")
    assert b"0.14" in download(page, "tuning.toml", tmp_path)
    assert b"spell_bonus_data" in download(page, "patch.sql", tmp_path)
    keep_picture(page, "take-away")
    monkeypatch.chdir(tmp_path)
    commands = [shlex.split(line)[1:] for line in page.locator(".commands pre").all_inner_texts()]
    run, families = (json.loads(cli(*words, "--json")[1]) for words in commands)
    assert headline.startswith(f"{run['pet_dps']['mean']:,.2f} ±")
    assert chart_data(page, "families", "edited") == pytest.approx([row["value"] for row in families["results"]])


def test_a_bad_value_is_marked_and_edits_survive_it_an_undo_a_reload_and_a_save(open_page, folder):
    page = open_page()
    edit(page, KEY, "0.1")
    settled(page, "against the base")
    edit(page, "claw.cost", "-5")
    expect(page.get_by_role("alert")).to_contain_text("Not applied")
    expect(field(page, "claw.cost")).to_have_value("-5")
    edit(page, "claw.cost", "20")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(field(page, "claw.cost")).to_have_value("")

    page.wait_for_url(lambda url: "cost" not in url)
    page.reload()
    expect(field(page, KEY)).to_have_value("0.1")
    before = settled(page, "against the base")
    file = folder / "mine.json"
    written = file.read_text()
    try:
        file.write_text("{")
        expect(page.get_by_role("alert")).to_contain_text("last scenario that worked")
        file.write_text(written.replace("5000", "9000"))
        expect(page.locator(".headline p")).not_to_have_text(before)
        expect(page.get_by_role("alert")).to_have_count(0)
        expect(field(page, KEY)).to_have_value("0.1")
    finally:
        file.write_text(written)


def test_two_tabs_keep_their_own_edits_and_a_slider_works_by_keyboard(open_page, keep_picture):
    first, second = open_page(), open_page()
    first.set_viewport_size({"width": 380, "height": 800})
    first.get_by_role("slider").nth(1).press("ArrowRight")
    expect(field(first, "rake.base_amounts")).to_have_value("*1.01")
    second.get_by_label("Rule set").select_option("classic")
    assert settled(first, "against the base") != settled(second)
    expect(field(second, "rake.base_amounts")).to_have_value("")
    assert first.evaluate("document.documentElement.scrollWidth") <= 380
    keep_picture(first, "narrow")


def test_from_a_sweeps_cell_to_its_abilities_a_hit_and_a_fight(open_page, workbench, keep_picture):
    page = open_page()
    view(page, "Sweep")
    expect(page.locator(".sweep-status")).to_contain_text("6 of 6 cells")
    keep_picture(page, "sweep")
    page.get_by_label("Only pet.family").select_option("wolf")
    page.get_by_label("Only pet.level").select_option("70")
    expect(page.locator(".sweep-status")).to_contain_text("Showing 1 of")
    [stored] = chart_data(page, "sweep", "y")
    page.get_by_role("button", name="Open this cell").click()
    expect(page.locator(".headline")).to_contain_text(f"{stored:,.2f} ±")

    view(page, "Look closer")
    expect(page.locator(".abilities")).to_contain_text("Furious Howl")
    page.get_by_label("Family", exact=True).select_option("Bear")
    page.get_by_label("Ability or stat").select_option("Swipe")
    expect(page.locator(".ledger")).to_contain_text("Swipe rank")
    enter(page.get_by_label("Fight: a number"), "7")
    expect(page.locator(".fight")).to_contain_text("timeline 7 ")
    keep_picture(page, "closer")


def test_solving_gives_edits_and_their_chart(open_page, workbench, tmp_path, keep_picture):
    page = open_page()
    page.get_by_label("Gear", exact=True).select_option("Raid")
    view(page, "Solve")
    for family in ("Cat", "Wolf", "Turtle"):
        page.get_by_label(family, exact=True).check()
    page.get_by_role("button", name="Solve now").click()
    take = page.get_by_role("button", name="Take the answer as edits")
    expect(take).to_be_enabled()
    keep_picture(page, "solve")
    take.click()
    expect(page.locator(".headline")).to_contain_text("against the base")
    assert workbench.tuning
    view(page, "Take away")
    assert download(page, "comparison.png", tmp_path).startswith(b"\x89PNG")
