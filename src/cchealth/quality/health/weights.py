"""What each check is worth. Both rubrics share these figures."""

STRUCTURE, CONTENT, REFERENCES, SUITABILITY = "structure", "content", "references", "suitability"

DIMENSIONS = {STRUCTURE: 0.30, CONTENT: 0.30, REFERENCES: 0.20, SUITABILITY: 0.20}
CAP = 59.0
SUITABILITY_FLOORS = {"appropriate": 80, "questionable": 50, "inappropriate": 0}

_DEFINITION = {"location": (STRUCTURE, 10), "yaml": (STRUCTURE, 10), "name": (STRUCTURE, 10)}

CHECKS = {
    "skill": {
        **_DEFINITION,
        "triggers": (STRUCTURE, 10),
        "length": (CONTENT, 15),
        "sections": (CONTENT, 15),
        "purpose": (CONTENT, 15),
        "references": (REFERENCES, 15),
    },
    "agent": {
        **_DEFINITION,
        "description": (CONTENT, 15),
        "tools": (REFERENCES, 10),
        "system-prompt": (CONTENT, 20),
        "output-format": (CONTENT, 15),
        "notes": (CONTENT, 10),
    },
    "command": {
        **_DEFINITION,
        "allowed-tools": (STRUCTURE, 10),
        "description": (CONTENT, 10),
        "usage": (CONTENT, 15),
        "examples": (CONTENT, 15),
        "what-happens": (CONTENT, 10),
        "related": (REFERENCES, 10),
    },
    "hook": {
        "json": (STRUCTURE, 15),
        "structure": (STRUCTURE, 15),
        "events": (STRUCTURE, 10),
        "nesting": (STRUCTURE, 15),
        "type": (CONTENT, 10),
        "script-syntax": (CONTENT, 10),
        "script-path": (REFERENCES, 10),
        "script-exists": (REFERENCES, 15),
    },
}

INDICATORS = dict.fromkeys(("focus", "naming", "kind", "siblings", "documentation"), (SUITABILITY, 20))

# The rest is for the default rubric alone.
CARRY_SUBSTANCE = ("length", "system-prompt", "what-happens")
"""The check of each kind whose evidence says why the substance is what it is."""
DELIVERY = ("focus", "documentation")
"""These indicators, like every check of content, are earned only as far as the body has substance."""
MOST_LOST = {
    "references": 0.6,
    "related": 0.6,
    "tools": 0.6,
    "triggers": 0.4,
    "description": 0.3,
    "name": 0.3,
    "usage": 0.3,
    "output-format": 0.15,
    "notes": 0.15,
    "examples": 0.1,
}
"""What these checks lose at worst. Readers who rate a component miss these things less than substance."""
