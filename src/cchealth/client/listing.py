"""The skill listing's budget, and the bundled skills that share it."""

BUDGET_FRACTION = 0.01
ENTRY_CHARACTERS = 1536
FALLBACK_CHARACTERS = 100

USAGE_HALF_LIFE_DAYS = 7
USAGE_FLOOR = 0.1

# The width of each bundled skill's whole line, in listing order. A line break inside one has no width.
BUNDLED_WIDTHS = {
    "dataviz": 1447,
    "update-config": 707,
    "keybindings-help": 248,
    "code-review": 1075,
    "simplify": 188,
    "fewer-permission-prompts": 191,
    "loop": 344,
    "claude-api": 1184,
    "workflow-authoring": 252,
    "run": 368,
    "plugin-authoring": 275,
    "init": 67,
    "security-review": 90,
}
BUNDLED_THAT_COMPETE = frozenset({"init", "security-review"})
BUNDLED_THAT_STAY = frozenset({"plugin-authoring"})
