"""The lever that raises the skill listing's budget, and the setting that does so."""

import math
from typing import NamedTuple

from cchealth.environment.facts import Facts
from cchealth.environment.levers.candidate import LeverCandidate, user_setting
from cchealth.environment.report import Report
from cchealth.model.session import Session

BUDGET_VARIABLE = "SLASH_COMMAND_TOOL_CHAR_BUDGET"
ROOM_TO_GROW = 1.1
_MOST_OF_WINDOW = 0.1


class BudgetSetting(NamedTuple):
    key: tuple[str, ...]
    value: str | float
    characters: int


def budget_setting(session: Session, wanted: int) -> BudgetSetting:
    """A round budget of at least `wanted` characters, within a tenth of the window."""
    window = session.model.window * session.model.characters_per_token
    if session.settings.variables.get(BUDGET_VARIABLE):
        budget = min(math.ceil(wanted / 1000) * 1000, int(window * _MOST_OF_WINDOW))
        return BudgetSetting(("env", BUDGET_VARIABLE), str(budget), budget)
    fraction = min((wanted * 1000 // window + 1) / 1000, _MOST_OF_WINDOW)
    return BudgetSetting(("skillListingBudgetFraction",), fraction, int(window * fraction))


def raise_budget(facts: Facts, report: Report) -> LeverCandidate:
    bill, window = report.listing, report.model.window * report.model.characters_per_token
    tasks = []
    if bill.losing_description and bill.wanted > bill.bundled:
        setting = budget_setting(facts.session, int(bill.wanted * ROOM_TO_GROW))
        tasks = user_setting(facts, setting.value, *setting.key)
    evidence = (
        f"The listing needs {bill.wanted:,} characters, {bill.wanted / window:.1%} of the window, "
        f"and has {bill.budget:,}."
    )
    return LeverCandidate("raise-budget", "3", "Raise the skill listing's budget", evidence, tasks)
