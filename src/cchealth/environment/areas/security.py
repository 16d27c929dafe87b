"""§9 Security."""

from cchealth.environment.areas.hooks import ranked
from cchealth.environment.facts import Facts
from cchealth.environment.faults import Faults
from cchealth.environment.report import AREA_TITLES, Area, Status
from cchealth.environment.scan import SecurityHit, SkillSecurity
from cchealth.rules.findings import Finding, Severity
from cchealth.security.hits import CRITICAL, Category, Confidence
from cchealth.syntax.wording import counted, listed

_LOW_RISK = (Confidence.LIKELY_SAFE, Confidence.SAFE)
_CATEGORIES = {category.replace("_", "-"): category for category in Category}
_IN_PERMISSIONS = {
    "secret-in-permission": Category.HARDCODED_CREDENTIAL,
    "blanket-permission": Category.SAFETY_OVERRIDE,
    "deny-misses-target": Category.SAFETY_OVERRIDE,
}


def skill_security(facts: Facts, findings: list[Finding], faults: Faults) -> SkillSecurity:
    hits = [_hit(one, _CATEGORIES[one.rule], faults) for one in findings if one.rule in _CATEGORIES]
    dangers = [one for one in findings if one.rule in _IN_PERMISSIONS and one.severity is not Severity.INFO]
    hits += [_hit(one, _IN_PERMISSIONS[one.rule], faults) for one in dangers]
    hits.sort(key=lambda hit: (hit.low_risk, hit.severity, Confidence(hit.confidence).rank))
    graded = [hit for hit in hits if not hit.low_risk]
    found = facts.found
    return SkillSecurity(
        scanned_count=sum(not item.skip for item in found.components)
        + sum(not s.skip for s in found.servers),
        findings=tuple(hits),
        counts_by_severity=ranked(hit.severity for hit in graded),
        counts_by_category=ranked(hit.category for hit in graded),
        low_risk_count=len(hits) - len(graded),
        permission_count=len(dangers),
    )


def security_area(security: SkillSecurity) -> Area:
    counts = security.counts_by_severity
    status = Status.of(critical="critical" in counts, attention=counts)
    scanned = counted(security.scanned_count, "component")
    summary = f"Nothing found in {scanned}" if security.scanned_count else "Nothing to scan"
    if counts:
        kinds = ", ".join(name.replace("_", " ") for name in security.counts_by_category)
        in_components = sum(counts.values()) - security.permission_count
        places = {"permission settings": security.permission_count, scanned: in_components}
        where = listed(f"{counted(count, 'hit')} in {place}" for place, count in places.items() if count)
        summary = f"{where}: {kinds}"
    notes = ["The scan matches patterns: a hit is a reason to read the line, and none is no proof of safety."]
    if security.low_risk_count:
        notes.append(f"Folded away: {counted(security.low_risk_count, 'low-risk hit')}.")
    threshold = (
        "Attention at only `obfuscation` or `safety_override`; critical at any other category. "
        "This baseline is cchealth's own."
    )
    return Area("9", AREA_TITLES["9"], status, summary, tuple(notes), threshold)


def _hit(finding: Finding, category: Category, faults: Faults) -> SecurityHit:
    """The scan words its findings in fixed phrases, so they hold no scanned text."""
    confidence = finding.confidence or Confidence.SUSPICIOUS
    return SecurityHit(
        category=category,
        severity="critical" if category in CRITICAL else "warning",
        confidence=confidence,
        low_risk=confidence in _LOW_RISK,
        problem=finding.problem,
        path=finding.path,
        line=finding.line,
        plugin=faults.plugin_at(finding.path),
    )
