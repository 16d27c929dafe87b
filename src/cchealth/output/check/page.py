"""`check` as a page. It quotes no source line."""

import os
from collections import Counter

from cchealth.checking.results import CheckResult
from cchealth.files.display import shown_from
from cchealth.model.grades import GRADE_FLOORS
from cchealth.output.check import wording as words
from cchealth.output.html.page import render_page


def render(result: CheckResult, folder: str) -> str:
    findings = words.shown(result.findings, verbose=True)
    since = result.since
    grades = Counter(health.grade for health in result.components)
    return render_page(
        "check.html",
        shorten=shown_from(folder),
        result=result,
        subject=os.path.basename(folder),
        findings=findings,
        groups=words.by_rule(findings),
        spread={grade: grades[grade] for grade in GRADE_FLOORS},
        changes=[*words.changes(result, since, folder), *map(words.unbumped, since.unbumped)]
        if since
        else [],
        words=words,
    )
