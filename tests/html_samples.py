"""Results with every optional part filled in, for the HTML pages. `name` turns a number into a name."""

from itertools import cycle, pairwise

from cchealth.assessment import results as assess
from cchealth.changes.edit import Edit
from cchealth.checking import results as check
from cchealth.environment import report as env
from cchealth.environment import scan
from cchealth.environment.plan import results as plan
from cchealth.environment.tokens import UNKNOWN, Basis, Tokens
from cchealth.model.grades import grade_of
from cchealth.model.session import Model
from cchealth.output.assess.page import render as render_assess
from cchealth.output.check.page import render as render_check
from cchealth.output.env.page import render_env
from cchealth.quality.health.results import Check, Health, Suitability
from cchealth.rules.findings import Finding, Severity

HOME, PROJECT = "/home/someone", "/home/someone/tea"
SOURCE_LINE = "a line of the inspected file"
AWKWARD = (
    "<script>window.attacked=1</script>",
    '"><img src=x onerror="window.attacked=1">',
    "</title></style></pre></code></svg><h1 id=attacked>",
    "**bold** {{ 7*7 }} {% raw %} [a](b) ``` `",
    "very-long-" + "w" * 400,
    "お茶を淹れる技能と中文名称和한국어이름" * 4,
    "\u202eevil\x00\x1b[31m\ud800",
)


def plain(number):
    return f"tea-{number}"


def awkward(number):
    return f"{AWKWARD[number % len(AWKWARD)]}{number}"


def path(name):
    return f"{PROJECT}/skills/{name}/SKILL.md"


def report(name=plain, size=14):
    names = [name(number) for number in range(size)]
    faults = tuple(
        scan.Fault("json-syntax", "error", "plugin", f"`{n}` is dropped.", f"Mend {n}.", path(n), 3, n)
        for n in names
    )
    statuses = {
        "3": "attention",
        "4a": "healthy",
        "4b": "healthy",
        "7": "attention",
        "8": "critical",
        "9": "healthy",
    }
    areas = {
        key: env.Area(
            key,
            f"Area {key}",
            env.Status(statuses[key]) if key in statuses else None,
            f"Figures for `{names[0]}`",
            (f"A note on `{names[4]}`.",),
            "Critical at `2`." if key in statuses else None,
            "https://example.com/docs" if key in statuses else None,
        )
        for key in ("1", "2", "3", "4a", "4b", "5", "6", "7", "8", "9", "10")
    }
    costs = tuple(env.Cost(n, n, 9000 // (i + 1), Basis.ESTIMATED) for i, n in enumerate(names))
    unknown = (env.Cost("mcp", "MCP", None, Basis.UNKNOWN),)
    entries = tuple(
        env.ListingEntry(
            n, "user", None, path(n), 100 + 90 * i, 20, i % 2 == 0, i == 1, None if i % 2 else "budget"
        )
        for i, n in enumerate(names)
    )
    bare = tuple(entry.name for entry in entries if entry.loses_description)
    levers = tuple(
        env.Lever(
            "trim",
            "3",
            f"Trim `{n}`",
            "Saves 40 tokens.",
            f"{n} is wide.",
            "start-up",
            Tokens(40),
            bare,
            (
                env.LeverStep("Add to", path(n), 2, f"a: {n}\nb: 2"),
                env.LeverStep("Run", command=f"claude {n}"),
            ),
        )
        for n in names[4:14] + names[:4]
    )
    pairs = tuple(
        env.Pair(a, b, "OVERLAP" if i else "DUPLICATE", (a,), f"Like {b}.", 0.7 if i % 3 else None)
        for i, (a, b) in enumerate(pairwise(names))
    )
    return env.Report(
        "2.1.0",
        f"{HOME}/{names[5]}" if name is awkward else PROJECT,
        HOME,
        Model(names[0], "settings", 200_000, 4, 200_000),
        env.Tally(3, 2, 1),
        levers[0],
        faults,
        areas,
        env.Startup(Tokens(31_000), 0.155, "Run `/context`.", costs[:5] + unknown, costs, unknown, costs[:2]),
        env.ListingBill(
            8000,
            1536,
            12_000,
            7900,
            3000,
            1.5,
            entries,
            bare,
            bare[:1],
            bare[:5],
            bare[:1],
            1,
            1,
            env.Drift("2.0.0", size, bare, bare, bare, bare),
        ),
        env.Overlaps(size, "tf-idf", pairs),
        levers,
        tuple(env.Recommendation("critical", "3", f"Trim `{n}`", "It is wide.", path(n), 2) for n in names),
        env.Changes("2026-01-01T00:00:00Z", tuple(map(env.Change, names, (True, False, None)))),
        (f"`{names[1]}` could not be read.",),
        _scan(names, faults),
        _plan(names),
        faults[:2],
    )


def _plan(names):
    steps = tuple(
        plan.PlanStep(
            f"disable-plugin:{n}",
            "disable-plugin",
            f"Disable `{n}`",
            i % 2 == 0,
            f"`{n}` has hooks." if i % 2 else None,
            f"No use of `{n}`.",
            "Every session starts ~40 tokens lighter.",
            40,
            (),
            0,
            (n,),
            (path(n),),
        )
        for i, n in enumerate(names)
    )
    before, after = plan.StartupLoad(31_000, 7, 7, 14, 3, 1), plan.StartupLoad(30_720, 9, 0, 7, 1, 1)
    return plan.Plan(PROJECT, HOME, before, after, "9 sessions", steps, (), (), (f"`{names[1]}` is new.",))


def _scan(names, faults):
    def each(make):
        return tuple(make(name) for name in names)

    few, counts, parts = tuple(names[:7]), dict.fromkeys(names[:7], 2), scan.Parts(1, 0, 2, 0, 1)
    plugins = each(lambda n: scan.PluginRow(n, n, n, path(n), "enabled", 3, 2, 1, 0, 0, None))
    skills = each(
        lambda n: scan.SkillRow(
            n, "skill", "user", None, path(n), "name-only", "budget", 9, 0, 9, False, True, 2, "2026-01-01"
        )
    )
    files = each(
        lambda n: scan.InstructionFile(
            path(n), "import", "user", "always", True, 240, Tokens(900), True, False
        )
    )
    hits = each(
        lambda n: scan.SecurityHit(
            "safety_override", "warning", "high", n in few, f"`{n}` is risky.", path(n), 4, n
        )
    )
    return scan.Scan(
        "2026-01-02",
        200_000,
        scan.EnvAndSettings((), scan.ToolSearch(names[0], "auto", 10, True), False, None, 2),
        scan.InstalledPlugins(plugins, len(names), each(lambda n: scan.Orphan(n, n, path(n)))),
        plugins[:1],
        skills,
        (),
        (),
        each(lambda n: scan.Body(n, None, path(n), 600, Tokens(6000), True, True)),
        scan.HookInventory(
            each(lambda n: scan.HookRow(n, n, n, "user", None, True, path(n), 3)),
            counts,
            counts,
            counts,
            each(lambda n: scan.SharedTrigger(n, None, 2, few)),
            1,
            1,
            faults,
        ),
        scan.SkillSecurity(len(names), hits, counts, counts, 7),
        scan.ContextMetrics(
            len(names), counts, each(lambda n: scan.ServerRow(n, n, "user", True, path(n), UNKNOWN, 1))
        ),
        scan.PluginComponents(dict.fromkeys(names, parts), parts),
        each(lambda n: scan.Preload(n, path(n), few, Tokens(700))),
        dict.fromkeys(names, few),
        scan.ClaudeMd(files, 900, 0, 0, each(path)),
        files[:1],
        scan.Memory(path(names[0]), 260, 9000, 1.3, 200, Tokens(2000)),
        each(lambda n: scan.AgentRow(n, "user", None, path(n), Tokens(80), 0)),
    )


def check_result(name=plain, size=14):
    names = [name(number) for number in range(size)]
    findings = tuple(
        Finding(
            f"rule-{i % 4}", severity, path(n), 3, 1, f"`{n}` is wrong.", f"Mend {n}.", path(n), SOURCE_LINE
        )
        for severity in Severity
        for i, n in enumerate(names)
    )
    fixable = findings[0]._replace(edit=Edit("Mend it", ()))
    hidden = tuple(finding._replace(hidden_by="baseline") for finding in findings[:7])
    dimensions = {"structure": 100.0, "content": 62.5, "references": 0.0, "suitability": 90.0}
    fit = Suitability("suitable", "It fits.", None, ())

    def health(n, score):
        lost = Check("triggers", "content", 2, "fail", True, f"`{n}` is vague.", f"Reword {n}.", credit=0.0)
        return Health("skill", n, path(n), n, score, grade_of(score), dimensions, score, (lost,), fit, n)

    since = check.ChangesSince(
        names[4],
        hidden,
        findings[:7],
        50.0,
        tuple(check.ScoreChange("skill", n, path(n), 50.0, None) for n in names),
        100,
        200,
        tuple(check.Capability("tool", n, path(n), 2) for n in names),
        (check.Unbumped(names[0], PROJECT, names[1], 2),),
        (path(names[2]),),
    )
    return check.CheckResult(
        (fixable, *findings[1:], *hidden),
        tuple(health(n, 50 + 50 * i / size) for i, n in enumerate(names)),
        tuple(check.PluginHealth(n, path(n), 1, 75.0, "C") for n in names),
        {"skill": size},
        tuple(map(path, names)),
        "default",
        (f"`{names[1]}` is odd.",),
        ("14 errors",),
        since,
    )


def assessment(name=plain, size=14):
    names = [name(number) for number in range(size)]
    trend = tuple(map(assess.TrendPoint, ("2026-01-01", "2026-01-08", "2026-02-01"), (52.0, 61.5, 68.0)))
    states = cycle(assess.LinkState)
    links = [(names[0], other) for other in names[1:]] + [(other, names[0]) for other in names[1:]]

    def skill(number, n):
        evidence = assess.Evidence(f"`{n}` lacks it.", path(n), 4, 2.0)
        parts = tuple(
            assess.ScoredPart(
                part,
                most,
                None if part == "activity" else most * 0.6,
                (assess.ScoredItem("a", "A", 5, 3.0, (evidence,)),),
            )
            for part, most in assess.PART_MAXIMA.items()
        )
        change = assess.FileChange(path(n), 3, "edit", "Add it.")
        proposals = tuple(
            assess.SkillProposal(
                f"{n}/{priority}",
                f"Name `{names[i]}`",
                priority,
                "content",
                "a",
                f"No {n}.",
                f"Write `{n}`.",
                2.0,
                not i,
                (change,),
            )
            for i, priority in enumerate(assess.Priority)
        )
        score = 50 + 50 * number / size
        return assess.SkillAssessment(
            n, path(n), PROJECT, "nexus", score, parts, (), proposals, 99.0, 90.0, None, size - number, trend
        )

    collection = assess.CollectionSummary(
        PROJECT,
        names[0],
        size,
        tuple(assess.PartnerLink(a, b, next(states), a, path(a), 2) for a, b in links),
        tuple(assess.Evidence(f"`{n}` is stale.", path(n), 2) for n in names),
    )
    changes = tuple(
        assess.SkillChange(n, path(n), None, 60.0, 0, 900, {}, (assess.Axis("routing", False, n),))
        for n in names
    )
    return assess.AssessResult(
        "2026-02-01",
        tuple(skill(*each) for each in enumerate(names)),
        (collection,),
        trend,
        assess.SkillComparison(names[4], changes, 2),
        tuple(
            assess.Application(n, path(n), 50.0, 54.0, 52.0, (n,), {n: f"`{n}` got worse."}) for n in names
        ),
        notes=(f"`{names[1]}` is odd.",),
    )


PAGES = {
    "env": lambda *how: render_env(report(*how)),
    "fragment": lambda *how: render_env(report(*how), artifact=True),
    "check": lambda *how: render_check(check_result(*how), PROJECT),
    "assess": lambda *how: render_assess(assessment(*how), PROJECT),
}
