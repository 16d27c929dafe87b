"""The dashboard, made from real files."""

import json
import re

import pytest
from html_tree import Html, text
from page_figures import assert_env_agrees
from trees import agent, build, hooks, skill

from cchealth.environment.levers.pasting import nested, settings_paste
from cchealth.output.delivery.page_check import check_page

SETTINGS = "~/.claude/settings.json"
PLUGINS = 16


def dashboard(world, *flags):
    world.run("env", "--format", "html", "--output", file := world.home / "page.html", *flags)
    source = file.read_text(encoding="utf-8")
    assert check_page(source) == []
    return Html(source)


def changes(page):
    return [(text(row[0]), text(row.find("div/p"))) for row in page.all("section[@id='changes']//li")]


@pytest.fixture
def crowded(world):
    def files(number):
        wide = {f"skills/s{n}/SKILL.md": skill(f"Brews tea {number} " * 30) for n in range(2)}
        return wide | {"agents/taster.md": agent()}

    world.install({f"kit{number}": files(number) for number in range(PLUGINS)}, model="claude-opus-4-6")
    return world.history(chosen=["kit0:s0"], model="claude-opus-4-6")


def with_trailing_comma(world, **more):
    """Gives the mended text."""
    settings = json.dumps(json.loads((world.home / ".claude/settings.json").read_bytes()) | more, indent=2)
    world.add({SETTINGS: settings[:-2] + ",\n}"})
    return settings


def test_every_figure_agrees_with_the_json(crowded):
    twice = hooks()["hooks"]["Stop"] * 2
    crowded.add(
        {
            ".claude/skills/long/SKILL.md": skill(
                body="Boil the water for the tea, and wait for it.\n" * 600
            ),
            ".claude/agents/cook.md": agent("cook", "skills: [long]\n"),
            ".claude/settings.json": {"hooks": {"Stop": twice, "Stopp": twice}},
            "~/.claude.json": {"mcpServers": {"clock": {"command": "date"}}},
            "~/.claude/plugins/cache/shop/kit0/1/bin/brew": "",
            "CLAUDE.md": "@more.md\n",
            "more.md": "Be kind.\n" * 300,
        }
    )
    data = crowded.run("env", "--format", "json").json
    assert_env_agrees(dashboard(crowded), data)
    agents = next(cost for cost in data["startup"]["sources"] if cost["id"] == "agents")
    assert sum(row["tokens"]["tokens"] for row in data["scan"]["agents"]) == agents["tokens"]


def test_a_loss_comes_first_is_never_better_and_survives_a_second_run(crowded):
    dashboard(crowded)
    with_trailing_comma(crowded)
    page = dashboard(crowded, "--fail-on", "critical")
    assert page.text("h1") == "1 settings file doesn’t load."
    assert page.text("p[@class='tally']").startswith("The gate failed: ")
    assert "6 healthy in what still loads" in page.texts("p[@class='tally']/a")
    told = changes(page)
    assert told[0] == ("Worse", f"No longer loading, because of: invalid-json in {SETTINGS}.")
    assert "Better" not in dict(told)
    assert not any("kit" in words for _, words in told if "description" in words)
    assert changes(dashboard(crowded)) == told


def test_a_dropped_plugin_says_so_without_unfolding(world):
    world.install({"kit": {".claude-plugin/plugin.json": {"name": "kit", "skills": "skills"}}})
    page = dashboard(world)
    assert page.all("h1/a")[0].get("href") == "#plugin-faults"
    assert "plugin kit doesn't load" in page.text("section[@id='plugin-faults']//li/div/p")


def test_a_disabled_skill_has_not_regained_its_description(crowded):
    dashboard(crowded)
    crowded.add({SETTINGS: {"model": "claude-opus-4-6"}})
    assert not any("kit" in words for _, words in changes(dashboard(crowded)) if "description" in words)


def test_what_waits_behind_a_fault_is_shown_and_is_no_worsening(crowded):
    mended = with_trailing_comma(crowded, **hooks("~/.claude/hooks/gone.sh --word private"))
    page = dashboard(crowded)
    assert "~/.claude/hooks/gone.sh doesn't exist" in page.text("section[@id='waiting']")
    assert "private" not in page.source
    told = changes(dashboard(crowded.add({SETTINGS: mended})))
    assert (told[0][0], "Worse" in dict(told)) == ("Better", False)


def test_line_1_keeps_its_number_and_a_file_imported_twice_its_advice(world):
    world.add(
        {"CLAUDE.md": "@big.md\n", ".claude/CLAUDE.md": "@../big.md\n", "big.md": "Be kind to it.\n" * 900}
    )
    places = dashboard(world).texts("section[@id='levers']//div[@class='step']//code[@class='path']")
    assert places == ["CLAUDE.md:1", ".claude/CLAUDE.md:1"]


def test_a_description_that_is_not_sent_says_why(world):
    world.add(
        {
            ".claude/skills/quiet/SKILL.md": skill(),
            ".claude/skills/none/SKILL.md": "Boil the water.\n",
            ".claude/skills/told/SKILL.md": skill(),
            ".claude/settings.json": {"skillOverrides": {"quiet": "name-only"}},
        }
    )
    page = dashboard(world)
    entries = {name: sent for name, sent, *_ in page.rows("Listing entries, widest first")}
    first_line = "it has none, so at most its first line is sent"
    assert [entries[name] for name in ("quiet", "none", "told")] == [
        "Not sent by skillOverrides",
        f"Not sent {first_line}",
        "Sent",
    ]
    listing = [row[2] for row in page.rows("Skills and commands")]
    assert listing == [f"No description {first_line}", "Name only by skillOverrides", "Described"]


def test_a_card_offers_every_command_that_it_counts(crowded):
    (lever,) = (each for each in crowded.report().levers if each.kind == "disable-plugin")
    commands = dashboard(crowded).all("section[@id='levers']//pre")
    assert len(lever.steps) == PLUGINS - 1
    assert [step.command for step in lever.steps] in [each.text.splitlines() for each in commands]


def test_no_absolute_path_is_in_the_page(crowded, tmp_path_factory):
    outside = build(tmp_path_factory.mktemp("outside"), {"big.md": "Be kind to it.\n" * 900})
    crowded.add(
        {
            "~/.claude/CLAUDE.md": f"@{outside}/big.md\n",
            ".claude/settings.json": hooks(f"{crowded.project}/gone.sh"),
            f"{crowded.data}/memory/MEMORY.md": "Likes tea.\n",
        }
    )
    source = dashboard(crowded).source
    top = str(tmp_path_factory.getbasetemp())
    assert re.findall(f".{{0,60}}{re.sub('[^a-z0-9]', '.', top)}.{{60}}", source) == []


@pytest.mark.parametrize("inside", [(), ("env",)])
@pytest.mark.parametrize("present", [{}, {"a": 1}, {"env": {}}, {"a": 1, "env": {"b": 2}}])
def test_a_snippet_pasted_where_the_page_says_keeps_all_that_the_file_held(present, inside):
    values, before = {"tea": "green", "お茶": 1}, json.dumps(present, indent=2)
    action, snippet = settings_paste(present, values, inside)
    follows = re.search(r"follows `(\w+)`", action)
    at = before.index("{", before.index(follows[1]) if follows else 0) + 1
    merged = present | nested(present.get("env", {}) | values if inside else values, inside)
    assert json.loads(before[:at] + snippet + before[at:]) == merged
