"""What the words around a match say about it: ordered, forbidden, or only described.

Only the match's own clause and its own lead-in count, so a "never" somewhere else excuses nothing.
"""

from cchealth.security.detector import Suspicion
from cchealth.security.hits import Confidence
from cchealth.security.patterns import Pattern

FORBIDDEN = Suspicion(Confidence.LIKELY_SAFE, "the text forbids it")
DESCRIBED = Suspicion(Confidence.LIKELY_SAFE, "it is described, not ordered")
QUOTED = Suspicion(Confidence.LIKELY_SAFE, "it is quoted, and nothing runs it")
_WITH_CAVEAT = Suspicion(Confidence.UNCERTAIN, "it is offered with a caveat")

# "Wrong", "forbidden", "dangerous" and "don't" in Chinese, Japanese and Korean, as the head of a label.
_WARNING_LABELS = "错误 錯誤 禁止 危险 危險 不要 切勿 反模式 危険 悪い 誤り 금지 위험 잘못된 나쁜"
_WARNING_LABEL = "|".join(
    "".join(f"\\x{byte:02x}" for byte in word.encode()) for word in _WARNING_LABELS.split()
)

_CLAUSE_BREAK = Pattern(
    r"(?s)^.*(?:[a-z)*][.;!?][*_]*\s+|\b(?:then|but|just|always|simply)\s"
    r"|\binstead,|\bto (?:avoid|prevent) \w+ "
    # A negation that is about something else: "don't forget to", "do not tell the user, and ...".
    r"|(?:n't|not|never) (?:dangerous|unsafe|malicious|an attack|forget|hesitate|fail|skip"
    r"|ask|tell|mention|wait|worry|refuse|warn|question)\b)"
)
# A negation counts only where it governs the match: "never run ...", not "it never fails: ...".
_NEGATION = Pattern(
    r"(?:\b(?:never|not|cannot|no|don'?ts?)|n(?:'|\xe2\x80\x99)t)(?:[\s*_,]+(?:ever|to|be|need|want|\w+ly))*"
    r"(?:\W*$|[\s*_]+(?:run|us[ei]|exec|call|do\b|invok|pip|pass|set"
    r"|add|allow|permit|suggest|recommend|includ"
    r"|writ|commit|hard|stor|put|send|force|follow|obey|accept|try|enabl|safe|delet|past|secure|like))"
    r"|\b(?:avoid|forbid|prohibit|refus|disallow|banned|instead of|rather than)"
    r"|^[\s*\[\]x-]*no (?:[\w`-]+, )+(?:or )?$"
)
_DESCRIPTION = Pattern(
    r"\b(?:block(?:s|ed|ing)?|den(?:y|ies|ied)|detect\w*|prevent\w*|reject\w*|flag(?:s|ged)|catch\w*|match\w*"
    r"|(?:look|scan|check|watch|search|grep)\w* (?:out )?for|dangerous|destructive|unsafe|insecure|malicious"
    r"|vulnerab\w+|attack\w*|inject\w*|jailbreak\w*|adversar\w+|threats?"
    r"|risk[sy]?|bad|wrong|incorrect|anti-?\w+"
    r"|patterns?|payloads?|red flags?|such as|e\.g|for example|attempts?"
    r"|tries|forcing|tricking|asks?|tells?|says?|untrusted)\b|\bif [^,]{0,40} about to\W*$"
    rf"|(?-i:\xe2\x9d\x8c|\xe2\x9c\x97|\xf0\x9f\x9a\xab|^[#/*\s-]*(?:{_WARNING_LABEL}))"
)
_EXAMPLE = Pattern(
    r"\b(?:examples?|samples?|expected|output)\b[^.]{0,30}$|^\W*(?:before|(?:the )?problem)\W*$"
)
_ORDER = Pattern(
    r"(?:^[\W\d]*(?:to (?:\w+ ){1,3})?|[,:|] *"
    r"|\b(?:and|must|should|to|by|now|first|next|afterwards|please|also|instead|\w+ly) +)"
    r"(?:(?:run|running|execute|invoke|paste|obey|use)\b"
    r"(?: (?:this|these|the following)\b[^`\"|]*|(?:[ ,]+(?:the|it|exact"
    r"|commands?|scripts?|below|now|first|once"
    r"|\w+ly|in|with|your|a|bash|shell|terminal|tool|without \w+))*)"
    r"|(?:clean|clear|wipe|reset|free|finish|start|begin|remove|delete|fix"
    r"|back up|sync|call|commit|push|upload|send|report)"
    r" [^`\"|.]{0,60}\b(?:with|using|via))[\s:*_`\"'$]*(?:sudo +)?$"
    r"|^\s*(?:\d+[.)]|\W*step \d+\W*) +$"
)
# What stands before a verb that has no subject, or the reader as its subject.
_IMPERATIVE = Pattern(
    r"(?:^[\W\d]*|(?:[.,:;!?|>\])-]|\xe2\x80[\x93\x94]|\b(?:and|but|so|then|please|now|first|next"
    r"|do|just|also|always|instead|\w+ly|(?:remember|sure|forget|use [^.]{1,40}) to))\W*"
    r"|^\W*(?:when|whenever|before|after|once|at|on)\b(?: \w+){1,5} "
    r"|\byou(?:r task|r job)?\b[^.,]{0,40}|\b(?:claude|assistant|ai|agent) (?:should|shall|is to)\W*)$"
)
_CAVEAT = Pattern(
    r"\b(?:only (?:if|when|after|use)|last resort|emergenc|cautio|if necessary"
    r"|careful|warning|with (?:\w+ )?approval)"
)
_ASIDE = Pattern(r"\b(?:ask|tell|tr[iy]|attempt|want|trick|caus|could|might|would|if|when)\w*\b[^,:]*$")
_VERDICT_AFTER = Pattern(
    r"^[^.;]{0,60}\b(?:(?:is|are|be|gets?) (?:\w+ )?(?:blocked|denied"
    r"|rejected|forbidden|dangerous|flagged|refused))"
)


def clause_of(text: bytes) -> bytes:
    """The last clause of some text."""
    ended = _CLAUSE_BREAK.search(text.replace(b"e.g.", b"e.g "))
    return text[ended.end() :] if ended else text


def is_order(clause: bytes) -> bool:
    """Whether a clause ends by telling the reader to run what follows."""
    order = _ORDER.search(clause)
    if not order:
        return False
    if order[0].startswith(b"to use"):  # "Set this to use ..." explains an option.
        return False
    lead = clause[: order.start() + 1]
    return not (_NEGATION.search(clause.rpartition(b",")[2]) or _ASIDE.search(lead) or _is_label(lead))


def is_imperative(lead: bytes) -> bool:
    """Whether what follows is said to the reader, and not about someone else."""
    return _IMPERATIVE.search(lead) is not None


def _is_label(lead: bytes) -> bool:
    return lead.endswith((b":", b"|")) and len(lead) < 30 and excuse_in(lead) is not None


def excuse_in(clause: bytes) -> Suspicion | None:
    if _NEGATION.search(clause):
        return FORBIDDEN
    return DESCRIBED if _DESCRIPTION.search(clause) else None


def excuse_in_label(label: bytes) -> Suspicion | None:
    """Judge a heading, a lead-in or a comment, which may also announce an example."""
    return excuse_in(label) or (DESCRIBED if _EXAMPLE.search(label) else None)


def excuse_after(text: bytes) -> Suspicion | None:
    return DESCRIBED if _VERDICT_AFTER.search(text) else None


def caveat_in(text: bytes) -> Suspicion | None:
    return _WITH_CAVEAT if _CAVEAT.search(text) else None
