"""The plan on the dashboard."""

import shlex

import pytest
from html_tree import Html
from page_figures import assert_env_agrees
from trees import build, cli

from cchealth import env
from cchealth.output.env.page import render_env


@pytest.fixture
def page(desk):
    desk.install("here", "there", "idle").work(desk.shop, "here:a").work(desk.blog, "there:a")
    build(desk.shop, {"CLAUDE.md": "@it's\\ big.md\n", "it's big.md": "Be kind to it.\n" * 900})
    return Html(render_env(env(desk.shop)))


def test_its_figures_agree_with_the_json_and_other_projects_are_shown(desk, page):
    assert_env_agrees(page, cli("env", "--format", "json", cwd=desk.shop).json)
    assert page.rows("Before and after")[-1] == ["Plugins", "3", "1"]
    assert [row[0].rpartition("/")[2] for row in page.rows("Other projects")] == ["blog"]


def test_a_larger_offered_step_is_named_first_and_its_command_takes_it(desk, page):
    assert "left for you to choose: Stop importing it's big.md" in page.text("section[@class='action']")
    (command,) = page.all("details[@id='offered']//pre")
    _, *words = shlex.split(command.text)
    assert cli(*words, "--yes", cwd=desk.shop).code == 0
    assert "@" not in (desk.shop / "CLAUDE.md").read_text(encoding="utf-8")


def test_where_nothing_is_selected_the_card_takes_the_step_that_it_promises(desk):
    build(desk.shop, {"CLAUDE.md": "@big.md\n", "big.md": "Be kind to it.\n" * 900})
    command = Html(render_env(env(desk.shop))).text("section[@class='action']//pre")
    assert command == "cchealth tune --apply --also drop-import:big.md"
