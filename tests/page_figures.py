"""Holds a page against the JSON of the same run. A table that nothing here compares is a failure."""

import re
from collections import Counter

import pytest
from html_tree import numbers, text


def assert_check_agrees(page, data):
    summary, components, counts = data["summary"], data["components"], data["summary"]["findings"]
    findings = [finding for finding in data["findings"] if not finding["hidden_by"]]
    assert numbers(page.text("h1")) == _some(counts["error"], counts["warning"])
    assert numbers(page.texts("p[@class='tally']")[1]) == _some(*counts.values())
    assert numbers(page.text("p[@class='scope']")) == _some(*summary["checked"].values())
    assert len(page.all("li[@data-rule]")) == len(findings)
    by_rule = Counter((finding["severity"], finding["rule"]) for finding in findings)
    sizes = [f"section[@id='{name}']//summary/span[@class='count']" for name in ("findings", "advice")]
    assert sorted(n for path in sizes for n in numbers(" ".join(page.texts(path)))) == sorted(
        by_rule.values()
    )
    _assert_grades(page, summary, components)

    def graded(each):
        substance = each["substance"] and 100 * each["substance"]["value"]
        return each["name"], each["score"], *each["dimensions"].values(), substance

    tables = {
        "Components": map(graded, components),
        "Plugins": [(p["name"], p["score"], p["components"]) for p in data["plugins"] if data["plugins"][1:]],
    }
    _assert_tables(page, tables, derived=("Repositories", "Causes"))
    for fold, each in zip(page.all("section[@id='losses']//details"), components, strict=True):
        shown = numbers(text(fold.find("summary/span")) + " " + fold.find(".//br").tail)
        assert shown == pytest.approx([figure for figure in graded(each)[1:] if figure is not None])
        lost = [numbers(points.text)[0] for points in fold.findall(".//li/p/b")]
        assert sum(lost) == pytest.approx(100 - each["score"], abs=0.06 * len(lost) + 0.2), each["name"]
    if components[1:]:
        costs = [points for *_, points in _table(page, "Causes")]
        assert sum(costs) == pytest.approx(100 - summary["score"], abs=0.06 * len(costs) + 0.2)
    for name, score, *figures in _table(page, "Repositories"):
        levels = Counter(finding["severity"] for finding in _within(name, findings))
        own = _within(name, components)
        assert [score, *figures] == [_mean(own), len(own), levels["error"], levels["warning"]]


def assert_assess_agrees(page, data):
    skills = data["skills"]
    improvable = [skill for skill in skills if skill["proposals"]]
    urgent = [skill for skill in improvable if skill["urgent"]]
    proposals = [proposal for skill in skills for proposal in skill["proposals"]]
    assert numbers(page.text("h1")) == [len(urgent or improvable), len(skills)]
    assert numbers(page.text("p[@class='tally']/span")) == [len(proposals), len(improvable)]
    _assert_grades(page, data["summary"], skills)
    parts = [part for part in skills[0]["breakdown"] if any(part in each["contributions"] for each in skills)]

    def ranked(skill):
        earned = [skill["contributions"].get(part, {}).get("points") for part in parts]
        assert sum(filter(None, earned)) == pytest.approx(skill["score"])
        return skill["name"], skill["score"], *earned, skill["rank"]

    _assert_tables(page, {"Ranking": map(ranked, skills)}, derived=("Repositories",))
    for sheet, skill in zip(page.all("article"), skills, strict=True):
        figure, standing = map(text, sheet.findall("div/div/p")[:2])
        assert numbers(figure) == [skill["score"], skill["projected_score"]][: 1 + bool(skill["proposals"])]
        assert numbers(standing)[:3] == [skill["rank"], len(skills), skill["bonus"]]
        bars = [numbers(text(bar)) for bar in sheet.findall(".//ul[@class='bars']/li")]
        assert bars == [list(part.values()) for part in skill["contributions"].values()]
        assert numbers(sheet.findtext(".//p[@class='terms']/b")) == pytest.approx([100 * skill["substance"]])
        gains = [numbers(gain.text)[0] for gain in sheet.findall(".//ul[@class='items']//small")]
        assert gains == [abs(proposal["score_delta"]) for proposal in skill["proposals"]]
    shared = Counter(title for skill in skills for title in {each["title"] for each in skill["proposals"]})
    sizes = [numbers(size)[0] for size in page.texts("section[@id='gaps']//li/a")]
    assert sizes == sorted((size for size in shared.values() if size > 1), reverse=True)
    for name, *figures in _table(page, "Repositories"):
        own = _within(name, skills)
        assert figures == [_mean(own), len(own), sum(skill["grade"] == "F" for skill in own)]


def assert_env_agrees(page, data):
    startup, listing, plan = data["startup"], data["listing"], data["plan"]
    load = [startup["total"]["tokens"], round(100 * startup["share"], 1), data["scan"]["context_window_size"]]
    assert numbers(page.text("div[@class='load']")) == load
    tally = numbers(" ".join(page.texts("p[@class='tally']/a[@href='#areas']")))
    assert tally == _some(*reversed(data["tally"].values()))
    faults = [f"p[@class='tally']/a[@href='#{name}']" for name in ("faults", "plugin-faults")]
    counted = [words for path in faults for words in page.texts(path) if "fault" in words]
    assert sum(numbers(" ".join(counted))) == len(data["faults"])
    for name, area in data["areas"].items():
        assert numbers(page.text(f"section[@id='area-{name}']/div/p")) == numbers(area["summary"])
    costs = [cost for key in ("sources", "plugins", "deferred", "on_demand") for cost in startup[key]]
    bars = page.texts("section[@id='area-2']//ul[@class='bars']/li/span/b")
    assert numbers(" ".join(bars)) == [cost["tokens"] for cost in costs if cost["tokens"] is not None]
    budget, bundled, *own = numbers(page.text("figure[@class='stacked']"))
    assert [budget, bundled, bundled + sum(own)] == [listing[key] for key in ("budget", "bundled", "wanted")]
    effects = page.texts("section[@id='levers']/div/div/details/summary/span/span")
    assert list(map(numbers, effects)) == [numbers(lever["effect"]) for lever in data["levers"]]
    savings = page.texts("section[@id='plan']//summary/small")
    saved = sum(numbers(words)[0] * (1 if "saves" in words else -1) for words in savings)
    assert saved == plan["before"]["tokens"] - plan["after"]["tokens"]
    _assert_tables(page, _env_tables(data))


def _env_tables(data):
    scan, plan = data["scan"], data["plan"]
    plugins = sorted(scan["installed_plugins"]["plugins"], key=lambda plugin: plugin["state"] == "enabled")
    skills = scan["local_skills"] + scan["installed_skills"] + scan["installed_commands"]
    entries = sorted(data["listing"]["entries"], key=lambda each: (not each["path"], -each["wanted"]))
    files = scan["claude_md"]["files"] + scan["rules"]
    files.sort(key=lambda file: (file["load_mode"], -file["lines"]))
    long = sorted(scan["skill_bodies"], key=lambda body: -body["lines"])
    sides = [[plan[side][key] for side in ("before", "after")] for key in _PLAN_FIGURES]
    pairs = data["collisions"]["collisions"]
    return {
        "Before and after": [(None, *pair) for pair in sides if any(pair) if plan["before"] != plan["after"]],
        "Plugins": _fields(plugins + scan["disabled_plugins"], "name", *_PLUGIN_FIGURES),
        "Skills and commands": _fields(skills, "name", "combined_chars", "uses"),
        "Agents": _fields(scan["agents"], "name", "tokens", "uses"),
        "Listing entries, widest first": _fields(entries, "name", "wanted", "sent"),
        "Preloads": _fields(scan["subagent_preloads"], "agent", "tokens"),
        "Long bodies": _fields([b for b in long if b["over_line_limit"]], "name", "lines", "tokens"),
        "Bodies cut after compaction": _fields(
            [body for body in scan["skill_bodies"] if body["cut_after_compaction"]], "name", "lines", "tokens"
        ),
        "Colliding pairs": [(pair["skill_a"], round(100 * pair["similarity"])) for pair in pairs],
        "Shared triggers": _fields(scan["hook_inventory"]["event_collisions"], "event", "hooks"),
        "MCP servers": _fields(scan["context_metrics"]["mcp_servers"], "name", "tokens", "uses"),
        "Instruction files": [(None, *row) for row in _fields(files, "lines", "tokens")],
        "Plugin components": [(n, *p.values()) for n, p in scan["plugin_components"]["per_plugin"].items()],
    }


_PLAN_FIGURES = ("tokens", "name_only", "described", "agents", "plugins", "servers")
_PLUGIN_FIGURES = ("skills", "commands", "agents", "hooks", "mcp_servers", "uses")


def _fields(rows, *keys):
    return [[row[key]["tokens"] if key == "tokens" else row[key] for key in keys] for row in rows]


def _table(page, label):
    """Each row's name and its columns of numbers, with None for a dash."""
    found = []
    for table in page.all(f"table[@aria-label='{label}']"):
        for row in table.findall("tbody/tr"):
            figures = (numbers(text(row[column - 1])) or [None] for column in _columns(table))
            found.append([row[0].findtext(".//code"), *(each[0] for each in figures)])
    return found


def _columns(table):
    return map(int, re.findall(r"\bn(\d)", table.get("class")))


def _assert_tables(page, expected, derived=()):
    """An expected name of None stands for any."""
    with_figures = {table.get("aria-label") for table in page.all("table") if any(_columns(table))}
    assert with_figures <= {*expected, *derived}
    for label, rows in expected.items():
        for (name, *figures), shown in zip(rows, _table(page, label), strict=True):
            assert shown == pytest.approx([name or shown[0], *figures]), label


def _assert_grades(page, summary, scored):
    headline = page.text("div[@class='grades']/p")
    assert (headline[0], numbers(headline)) == (summary["grade"], [summary["score"], 100, len(scored)])
    spread = Counter(each["grade"] for each in scored)
    assert page.texts("dl[@class='columns']/div") == [f"{grade} {spread[grade]:,}" for grade in "ABCDF"]


def _within(folder, rows):
    return [row for row in rows if row["path"].startswith(f"{folder}/")]


def _mean(rows):
    return round(sum(row["score"] for row in rows) / len(rows), 1)


def _some(*counts):
    return [count for count in counts if count]
