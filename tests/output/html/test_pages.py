import re
from html import unescape

import pytest
from html_samples import HOME, PAGES, PROJECT, SOURCE_LINE, assessment, awkward, check_result, plain, report
from trees import build, cli, skill

from cchealth import env
from cchealth.environment.report import Status
from cchealth.output.assess.page import render as render_assess
from cchealth.output.check.page import render as render_check
from cchealth.output.delivery.page_check import check_page
from cchealth.output.env.page import render_env


def headline(page):
    return " ".join(unescape(re.sub("<[^>]+>", "", re.search("<h1>(.*?)</h1>", page, re.S)[1])).split())


def sections(page):
    return re.findall('<section id="([^"]+)"', page)


@pytest.mark.parametrize("name", [plain, awkward])
@pytest.mark.parametrize("kind", PAGES)
def test_every_page_passes_the_page_check(kind, name):
    page = PAGES[kind](name)
    assert check_page(page, fragment=kind == "fragment") == []
    assert ("default-src 'none'" in page) == (kind != "fragment")
    assert not re.search("[\x00\x1b\u202e\ud800]", page)
    assert HOME not in page


@pytest.mark.parametrize("kind", ["env", "check", "assess"])
def test_a_large_page_holds_every_row_at_a_few_kilobytes_each(kind):
    page = PAGES[kind](plain, 1100)
    assert len(page.encode()) < 1100 * 8000
    assert len(set(re.findall(r"skills/tea-\d+/SKILL.md", page))) == 1100


def test_the_fragment_keeps_its_title():
    assert {PAGES["fragment"](name).splitlines()[0] for name in (plain, awkward)} == {
        "<title>Context health</title>"
    }


def test_an_empty_environment_is_healthy(tmp_path):
    page = render_env(env(tmp_path))
    assert headline(page) == "Nothing needs attention."
    assert check_page(page) == []
    assert sum(name.startswith("area-") for name in sections(page)) == 11


def test_a_dropped_file_leads_with_its_place(tmp_path):
    page = render_env(env(build(tmp_path, {".claude/settings.json": '{\n"model": "opus",\n}'})))
    assert headline(page) == "1 settings file doesn’t load."
    assert sections(page)[0] == "faults"
    assert ">.claude/settings.json:" in page


def test_the_headline_and_the_order_follow_what_is_worst():
    full = report()
    assert headline(render_env(full)) == "14 plugins don’t load. 7 skills lose their description."
    warning = full.faults[0]._replace(severity="warning", drops=None, plugin=None)
    calmer = full._replace(
        faults=(warning,),
        waiting=(),
        changes=None,
        plan=None,
        listing=full.listing._replace(losing_description=()),
    )
    assert headline(render_env(calmer)) == "1 area is critical."
    assert sections(render_env(calmer))[:4] == ["area-8", "area-3", "area-7", "faults"]
    well = {key: area._replace(status=area.status and Status.HEALTHY) for key, area in full.areas.items()}
    assert headline(render_env(calmer._replace(areas=well))) == "1 thing may not work as meant."


def test_a_critical_security_hit_leads_the_areas():
    full = report()
    areas = full.areas | {"9": full.areas["9"]._replace(status=Status.CRITICAL)}
    page = render_env(full._replace(areas=areas))
    assert headline(page) == "14 plugins don’t load. The security scan has a critical hit."
    assert sections(page)[:5] == ["plugin-faults", "waiting", "changes", "plan", "area-9"]


def test_a_fault_that_repeats_is_worded_once():
    full = report()
    faults = tuple(
        fault._replace(problem="It is the same.", cure="Mend it.", plugin=None) for fault in full.faults
    )
    section = render_env(full._replace(faults=faults)).split('id="faults"')[1].split("</section>")[0]
    assert section.count("It is the same.") == 1
    assert section.count("SKILL.md:3") == 14


def test_backticks_become_code_and_no_source_line_is_quoted():
    page = render_check(check_result(), PROJECT)
    assert "<code>tea-1</code> is wrong." in page
    assert headline(page) == "14 new errors and 14 new warnings."
    assert SOURCE_LINE not in page


def test_check_writes_its_page_and_keeps_its_exit_code(tmp_path):
    build(tmp_path, {".claude/skills/tea/SKILL.md": skill()})
    passed = cli("check", "--format", "html", cwd=tmp_path)
    assert (passed.code, headline(passed.out), check_page(passed.out)) == (0, "No errors or warnings.", [])
    build(tmp_path, {".claude/settings.json": "{"})
    failed = cli("check", "--format", "html", cwd=tmp_path)
    assert (failed.code, headline(failed.out), check_page(failed.out)) == (1, "1 error.", [])


def test_an_assessment_with_nothing_to_propose_and_no_history():
    result = assessment()
    skills = tuple(each._replace(proposals=(), trend=()) for each in result.skills)
    page = render_assess(result._replace(skills=skills, trend=result.trend[:1]), PROJECT)
    assert headline(page) == "Nothing to improve."
    assert 'class="trend"' not in page
    urgent = sum(each.response_time in ("24 hours", "one week") for each in result.skills)
    assert headline(render_assess(result, PROJECT)) == f"{urgent} of 14 skills need urgent work."


def test_assess_writes_its_page_with_the_recorded_trend(tmp_path):
    build(tmp_path, {"skills/tea/SKILL.md": skill(), "skills/toast/SKILL.md": skill("Makes toast")})
    cli("assess", "--record", "--as-of", "2030-01-01", cwd=tmp_path)
    run = cli("assess", "--record", "--as-of", "2030-01-09", "--format", "html", cwd=tmp_path)
    assert (run.code, check_page(run.out)) == (0, [])
    assert run.out.count('<article class="sheet"') == 2
    assert "<span>2030-01-01</span> <span>2030-01-09</span>" in run.out
