"""The wording that the heuristics listen for: lower-case phrases, each matched at the start of a word."""

from typing import NamedTuple

from cchealth.analysis.page import Page
from cchealth.syntax.source import Place


class Cue(NamedTuple):
    titles: list[str]
    phrases: list[str]


def _cue(titles: str, phrases: str) -> Cue:
    return Cue(*([part for part in text.replace("\n", "").split("|") if part] for text in (titles, phrases)))


def heard(page: Page, cue: Cue) -> Place | None:
    """Another language can't be read, so there a body with some structure gets the benefit of the doubt."""
    if heading := page.filled(*cue.titles):
        return page.place(heading.start)
    if place := page.says(cue.phrases):
        return place
    is_foreign = not page.is_english and page.has_body and page.list_items(3) == 3
    return page.start if is_foreign else None


ALWAYS = _cue(
    (
        "best practice|principle|rules|requirement|guideline|checklist|constraint|do's|iron "
        "law|standards|core contract"
    ),
    "always |must |required|make sure|ensure |mandatory|be sure to|principle:|rule:|必ず|常に|必須",
)
NEVER = _cue(
    "pitfall|anti-pattern|antipattern|red flag|mistake|don't|when not|avoid|out of scope|limitation|gotcha|"
    "rationalization|do not",
    "never |do not |don't |don’t |must not|avoid |not for |out of scope|forbidden|禁止|しない|いけない",
)
ASK = _cue(
    "ask first|when to stop|confirmation|approval|interaction_triggers|escalat",
    """
ask the user|ask user|ask before|ask first|ask for confirmation|ask for approval|ask your|and ask|
ask which|confirm with|confirm before|confirm first|confirmation|user confirm|approval|approves|consent|
permission before|permission first|without permission|without asking|without explicit|explicit request|
askuserquestion|wait for the user|check with the user|確認|承認""",
)
OUTPUTS = _cue(
    "output|deliverable|result|report|returns|template|example",
    """
output|returns |return the|return a|produce|deliver|report |write the|write a|save |generates|generate a|
present the|hand back|hand off|respond with|results in|出力""",
)

RISKY_ACTIONS = (
    *("rm -rf", "git push", "git reset --hard", "git clean -f"),
    *("git branch -D", "git filter-", "gh pr merge"),
    *("terraform apply", "terraform destroy", "kubectl delete", "helm uninstall", "docker system prune"),
    *("npm publish", "twine upload", "cargo publish", "DROP TABLE", "DROP DATABASE", "aws s3 rm"),
)
