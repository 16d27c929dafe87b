"""`rule`: what each rule checks."""

from cchealth.errors import UsageError
from cchealth.rules.explain import Explanation, explain
from cchealth.rules.registry import all_rules
from cchealth.syntax.spelling import nearest


def rule(name: str | None = None) -> tuple[Explanation, ...]:
    """The explanation of one rule, or of all in the order of the reference."""
    known = all_rules()
    if name is None:
        return tuple(map(explain, known.values()))
    if name not in known:
        meant = nearest(name, known) or [other for other in known if name in other]
        hint = f"Did you mean `{meant[0]}`?" if meant else "`cchealth rule` lists them."
        raise UsageError(f"There is no rule `{name}`. {hint}")
    return (explain(known[name]),)
