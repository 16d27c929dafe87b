import io
import json
import os
import select
import subprocess
import sys
from importlib.resources import files

import jsonschema
import pytest
from trees import hooks, skill

import cchealth
from cchealth.environment.plan.choice import KINDS
from cchealth.environment.plan.results import Plan, PlanStep
from cchealth.output.delivery.page_check import check_page

MARK = "zqmarker"
SCHEMA = json.loads((files("cchealth") / "schemas/tune.schema.json").read_bytes())


def test_the_plan_changes_nothing_and_follows_its_schema(busy):
    before = busy.contents()
    text, document = busy.run().out, busy.run("--format", "json").json
    jsonschema.validate(document, SCHEMA)
    assert (
        list(document)
        == ["schema_version", *SCHEMA["$defs"]["Plan"]["required"]]
        == ["schema_version", *Plan._fields]
    )
    assert SCHEMA["$defs"]["PlanStep"]["required"] == list(PlanStep._fields)
    assert {step["kind"] for step in document["steps"]} <= set(KINDS)
    for part in (
        f"{document['before']['tokens']:,}",
        "No use in 10 sessions",
        "Used 5 times in `blog`",
        "tune --apply",
    ):
        assert part in text
    assert '+    "idle@shop": false' in busy.run("--diff").out
    assert (busy.contents(), (busy.home / ".local").exists()) == (before, False)


def test_applying_and_undoing_give_json(busy):
    applied, undone = busy.run("--apply", "--yes", "--format", "json"), busy.run("--undo", "--format", "json")
    for run in (applied, undone):
        jsonschema.validate(run.json, SCHEMA)
    assert (applied.json["applied"], "diff --git" in applied.err) == (True, True)


@pytest.mark.parametrize(("answer", "code", "changes"), [("y\n", 0, True), ("\n", 0, False), ("", 2, False)])
def test_apply_shows_the_diff_and_asks(busy, monkeypatch, answer, code, changes):
    before = busy.contents()
    monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
    run = busy.run("--apply")
    assert run.err.index('"idle@shop": false') < run.err.index("Apply this?")
    assert (run.code, busy.contents() != before) == (code, changes)


def test_steps_are_ticked_on_a_terminal(busy):
    pty = pytest.importorskip("pty")
    steps, (ours, theirs) = busy.plan().steps, pty.openpty()
    command, variables = [sys.executable, "-m", "cchealth", "tune", "--apply"], os.environ | {"TERM": "vt100"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, cwd=busy.shop, env=variables, **streams) as process:
        try:
            for wanted, keys in ((b"Which steps?", b" \r"), (b"Apply this?", b"y\n"), (b"--undo", b"")):
                seen = b""
                while wanted not in seen:
                    assert select.select([ours], [], [], 60)[0], seen
                    seen += os.read(ours, 4096)
                os.write(ours, keys)
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert busy.selected() == [steps[0].id]


def test_questionary_is_imported_only_to_ask(busy):
    command = [sys.executable, "-X", "importtime", "-m", "cchealth", "tune", "--apply", "--yes"]
    done = subprocess.run(command, cwd=busy.shop, capture_output=True, text=True, check=True)
    assert "questionary" not in done.stderr


@pytest.mark.parametrize("name", ["idle", "idle@shop", "idle:a"])
def test_a_keep_can_be_stored(busy, name):
    step = "disable-plugin:idle@shop"
    assert step not in busy.selected(keep=[name])
    assert step in busy.selected()
    assert busy.run("--always-keep", name).code == 0
    assert step not in busy.selected() + [each.id for each in cchealth.env(busy.shop).plan.steps]
    busy.run("--stop-keeping", name)
    assert step in busy.selected()


def test_a_broken_list_of_keeps_stops_the_plan_but_not_the_report(busy):
    busy.run("--always-keep", "idle")
    next(busy.home.rglob("keep.json")).write_text("{")
    report = cchealth.env(busy.shop)
    assert (busy.run("--apply", "--yes").code, report.plan, "keep.json" in report.notes[0]) == (2, None, True)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--keep", "idel"], "Did you mean `idle`?"),
        (["--always-keep", "nothing"], "is called `nothing`"),
        (["--skip", "idle"], "Did you mean `disable-plugin:idle@shop`?"),
        (["--only", "nothing"], "no step `nothing`"),
        (["--stop-keeping", "idle"], "not a stored name"),
    ],
)
def test_a_slip_changes_nothing(busy, words, said):
    before, run = busy.contents(), busy.run("--apply", "--yes", *words)
    assert (run.code, said in run.err, busy.contents()) == (2, True, before)


def test_a_plan_holds_no_content(desk):
    rule, handler = f"Bash(tea --token {MARK})", hooks(MARK)["hooks"]["Stop"]
    desk.install(permissions={"allow": [rule, rule]}, hooks={"Stop": handler * 2}).work(desk.shop)
    text = "".join(f"## {MARK} {n}\n" + f"{MARK} is the word.\n" * 120 for n in range(2))
    servers = {name: {"type": "http", "url": f"https://tea.invalid/{MARK}"} for name in "ab"}
    desk.add({"shop/CLAUDE.md": text, "~/.claude/CLAUDE.md": text, "~/.claude.json": {"mcpServers": servers}})
    plan = desk.add({"~/.claude/skills/s/SKILL.md": skill(f"{MARK} " * 150)}).plan()
    assert len({step.kind for step in plan.steps}) == 6
    assert MARK not in str(plan)


def test_the_diff_masks_secrets_beside_its_changes(desk):
    desk.install("idle", env={"DB_PASSWORD": "hunter2hunter2"}).work(desk.shop)
    desk.settings.write_text(json.dumps(json.loads(desk.settings.read_text())))
    run = desk.run("--apply", "--yes")
    assert ("DB_PASSWORD" in run.err, "hunter2" in run.err + run.out) == (True, False)


def test_the_report_leads_with_the_plan(busy):
    busy.add({"shop/CLAUDE.md": "Tea.\n"})
    report, plan = cchealth.env(busy.shop), busy.plan()
    assert (report.plan, plan.before.tokens) == (plan, report.startup.total.tokens)
    assert report.top_lever.kind == "disable-plugin"
    assert [item.action for item in report.recommendations if item.area != "5"] == [
        "Apply the plan with `cchealth tune --apply`"
    ]
    for form in ("text", "md", "html"):
        out = busy.world.run("env", "--project", busy.shop, "--format", form).out
        assert ("cchealth tune --apply" in out, f"{plan.after.tokens:,}" in out) == (True, True)
    assert check_page(out) == []


def test_faults_in_other_peoples_plugins_stand_apart(desk):
    faulty = {"skills/a/SKILL.md": skill(), "skills/flat.md": skill(), "skills/flatter.md": skill()}
    desk.install(more={"used": faulty, "idle": faulty}).work(desk.shop, "used:a")
    desk.add({"shop/.claude/skills/mine.md": skill()})
    text, page = (
        desk.world.run("env", "--project", desk.shop, "--format", form).out for form in ("text", "html")
    )
    own, theirs = " ".join(text.split()).split("In other people's plugins")
    assert ("1 error" in own, "mine.md" in own, "flat" in own) == (True, True, False)
    assert theirs.index("claude plugin update used@shop") < theirs.index("the plan disables it")
    assert ("1 fault to fix" in page, "4 faults in other people’s plugins" in page) == (True, True)


def test_an_empty_diff_says_so(busy):
    busy.run("--apply", "--yes")
    run = busy.run("--diff")
    assert (run.code, run.out, "selects no step" in run.err) == (0, "", True)
