"""The pages of `check` and `assess`, made from real files."""

import pytest
from html_tree import Html, text
from page_figures import assert_assess_agrees, assert_check_agrees
from trees import agent, build, cli, skill

from cchealth.output.delivery.page_check import check_page
from cchealth.output.html.shared_paths import SharedPaths

VAGUE = "# Tea\n\n- Follow best practices\n- Ensure high quality\n- Implement robust solutions\n"
EXACT = "Run `brew --leaves 3`, and stop at 80 degrees, because hotter water burns `leaves/green.txt`.\n"
STEEP = "Steep with `pot --minutes 4`. If `pot.log` says 90 degrees, wait, since heat turns it bitter.\n"


def plugin(folder, files, **manifest):
    own = {".claude-plugin/plugin.json": {"name": folder.rpartition("/")[2], **manifest}, **files}
    return {f"{folder}/{name}": content for name, content in own.items()}


def marketplace(folder, *names):
    entries = [{"name": name, "source": f"./{name}"} for name in names]
    return {
        f"{folder}/.claude-plugin/marketplace.json": {
            "name": folder,
            "owner": {"name": "o"},
            "plugins": entries,
        }
    }


def skills(*names, body=VAGUE):
    return {f"skills/{name}/SKILL.md": skill(f"Brews {name}", body=body) for name in names}


RELATIVE_SERVER = {".mcp.json": {"mcpServers": {"tea": {"command": "node", "args": ["s.js"]}}}, "s.js": ""}
TREE = {
    **marketplace("east", "kit", "box"),
    **plugin("east/kit", skills("green", "お茶", "中文") | {"agents/taster.md": agent()}),
    **plugin("east/box", skills("black", body=EXACT) | RELATIVE_SERVER | {"hooks/hooks.json": {"hooks": {}}}),
    **marketplace("west", "kit", "lost"),
    **plugin("west/kit", skills("green", body=EXACT) | {"skills/late/SKILL.md": "\n" + skill()}),
    **plugin("west/lost", skills("a", "b") | skills("c", body=STEEP), skills=["skills/a"]),
    **{f"unpacked/{name}": content for name, content in skills("white").items()},
}


def page_of(*words, cwd):
    source = cli(*words, "--format", "html", cwd=cwd).out
    assert check_page(source) == []
    return Html(source)


@pytest.fixture
def tree(tmp_path):
    return build(tmp_path / "shops", TREE)


@pytest.mark.parametrize(
    ("command", "agrees"), [("check", assert_check_agrees), ("assess", assert_assess_agrees)]
)
@pytest.mark.parametrize("folder", [".", "east", "unpacked"])
def test_every_figure_agrees_with_the_json(tree, command, agrees, folder):
    agrees(page_of(command, folder, cwd=tree), cli(command, folder, "--format", "json", cwd=tree).json)


@pytest.mark.parametrize("command", ["check", "assess"])
def test_a_tree_begins_with_a_row_for_each_repository(tree, command):
    page = page_of(command, cwd=tree)
    names = [row[0] for row in page.rows("Repositories")]
    assert (sorted(names), page.all("section[@id]")[0].get("id")) == (
        ["east", "unpacked", "west"],
        "repositories",
    )
    lines = cli(command, cwd=tree).out.strip().splitlines()
    start = next(number for number, line in enumerate(lines) if line.startswith("Repositories"))
    assert start <= 3
    assert [line.split()[-1] for line in lines[start + 2 : start + 5]] == names
    assert page_of(command, "east", cwd=tree).rows("Repositories") == []


@pytest.mark.parametrize("command", ["check", "assess"])
def test_title_and_paths_are_those_of_what_was_checked(tree, tmp_path, command):
    page = page_of(command, tree / "east", cwd=tree / "west")
    assert page.text("title").startswith("east: ")
    assert "kit/skills/green/SKILL.md" in page.texts("code[@class='path']")
    assert not any(words in page.source for words in (str(tmp_path), "../east"))


@pytest.mark.parametrize(("command", "table"), [("check", "Components"), ("assess", "Ranking")])
def test_rows_of_one_name_have_their_own_path_details_and_plugin(tree, command, table):
    page = page_of(command, cwd=tree)
    rows = [
        row
        for row in page.all(f"table[@aria-label='{table}']/tbody/tr")
        if row.findtext(".//code") == "kit:--"
    ]
    for row, folder in zip(sorted(rows, key=lambda row: text(row[0])), ("お茶", "中文"), strict=True):
        details = page.all(f"*[@id='{row.find('td/a').get('href')[1:]}']")
        path = f"east/kit/skills/{folder}/SKILL.md"
        assert [each.findtext(".//code[@class='path']") for each in (row, *details)] == [path, path]
    plugins = {row.get("data-plugin") for row in page.all("tr[@data-plugin]")}
    assert {"kit in east/kit", "kit in west/kit", "box"} <= plugins


def test_a_name_of_dashes_shows_its_path_even_alone(tmp_path):
    page = page_of("check", cwd=build(tmp_path, plugin("kit", skills("お茶"))) / "kit")
    assert page.rows("Components")[0][0] == "kit:-- skill skills/お茶/SKILL.md"


@pytest.mark.parametrize("flags", [(), ("--no-grades",)])
def test_what_loses_most_is_to_fix_first(tree, flags):
    assert "3 skills are lost" in page_of("check", *flags, cwd=tree).text("section[@class='action']/h2")
    build(tree, marketplace("east", "kit", "box", "zero"))
    page = page_of("check", "east", *flags, cwd=tree)
    assert "zero can't be installed" in page.text("section[@class='action']/h2")
    assert page.texts("section[@id='findings']//summary")[1] == "Error hook-path 1"


def test_the_gate_and_the_applied_fixes_are_shown(tree):
    page = page_of("check", "west/kit", "--fix", "--unsafe-fixes", "--min-score", "100", cwd=tree)
    assert page.text("p[@class='tally']").startswith("The gate failed: the score is ")
    assert [row[1] for row in page.rows("Fixes applied")] == ["kit/skills/late/SKILL.md:1"]
    assert page_of("check", "west/kit", cwd=tree).text("p[@class='tally']") == "The gate passed"
    build(tree, TREE)
    page = page_of("assess", "west/kit", "--apply", "--min-score", "100", cwd=tree)
    assert page.text("p[@class='tally']").startswith("The gate failed: 2 skills below ")
    assert [row[:2] for row in page.rows("Applied proposals")] == [["kit:late", "1"]]


@pytest.mark.parametrize("command", ["check", "assess"])
def test_the_evidence_on_substance_is_shown(tree, command):
    data = cli("check", "unpacked", "--format", "json", cwd=tree).json
    substance, shown = data["components"][0]["substance"], page_of(command, "unpacked", cwd=tree).text("main")
    assert substance["weaknesses"][0]["evidence"].rstrip(".") in shown
    assert (f"Substance {substance['value']:.0%}" in shown, "Depth says why" in shown) == (True, False)


def test_one_cause_is_one_loss_and_the_cap_is_one_too(tree):
    page = page_of("check", cwd=tree)
    for fold in page.all("section[@id='losses']//details"):
        evidence = [text(each) for each in fold.findall(".//li/p[1]/span")]
        assert len(evidence) == len(set(evidence))
    assert "lost:a skill, capped" in [row[0] for row in page.rows("Components")]
    assert "The cap holds it at 59." in page.text("section[@id='losses']")


def test_our_terms_are_explained_and_a_part_that_does_not_apply_is_hidden(tree):
    assert page_of("check", cwd=tree).texts("p[@class='terms']/b") == ["Substance", "Capped"]
    page = page_of("assess", cwd=tree)
    assert page.texts("section/div/p[@class='terms']/b") == ["P1", "P2", "P3", "response time", "bonus"]
    assert "Activity" not in page.text("main")


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("/home/ann/tea/a/b.md", "a/b.md"),
        ("/home/ann/.claude/projects/-home-ann-tea/memory/a.md", "~/.claude/projects/…/memory/a.md"),
        ("/etc/claude-code/CLAUDE.md", "/etc/claude-code/CLAUDE.md"),
        ("/home/bob/a.md", "…/a.md"),
        ("/srv/work/other/.claude/settings.json", "…/other/.claude/settings.json"),
        ("/home/bob/.claude/settings.json", "…/.claude/settings.json"),
    ],
)
def test_a_shared_path_does_not_tell_where_things_lie(path, shown):
    assert SharedPaths("/home/ann/tea", "/home/ann").shown(path) == shown
