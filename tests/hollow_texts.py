"""Texts with much and with little in them, for the tests of substance."""

from trees import skill

ROTATE = "Rotates the signing key of a Vault transit mount. Use when a key has leaked, or is a year old"
EXPERT = """# Rotate

1. Read the `latest_version` of the transit key with `vault read`, because the rewrap is checked against it.
2. Run `vault write -f transit/keys/NAME/rotate` only once (a second call makes a version that nothing uses).
3. If any ciphertext still starts with `vault:v1:`, rewrap it before you raise `min_decryption_version`;
   otherwise that ciphertext is lost for good (Vault has no way to lower the version after a trim).
4. Never trim on the same day, since the backups of the mount are a day behind (and hold the old ciphertext).
"""
PERSONA = """You are an expert architect with deep expertise in scalable, modern systems.

## Capabilities

- Microservices architecture and design
- Performance optimization strategies
- Message queues
- Caching layers
- Service discovery
- Comprehensive monitoring and best practices

## Approach

Ensure robust solutions and leverage industry standards for optimal quality.
"""
NONSENSE = """# Marmalade

If the marmalade is sleeping, then a lighthouse should never argue with it, because the walrus would object.
The walrus is folded only when it has been sung to (and not before), unless the lighthouse is a marmalade.

## The walrus

1. Do not polish the walrus until the marmalade has apologised; otherwise it will be a Tuesday.
2. Each lighthouse that is still humming must be buttered instead, since the walrus cannot be (it is a verb).
3. If the marmalade is not a lighthouse, stop, because there is no other walrus that would have it.
"""
PADDINGS = {
    "sections": """
## Inputs

Before you start, you need the user's request and the project files.

## Boundaries

- Always follow the instructions in this document.
- Never do work that the user did not ask for.
""",
    "reasons": """
## Working method

Read the whole request before you act, because a missed detail costs more than a slow start.
If something is unclear, ask one question instead of guessing; otherwise carry on.
When a step fails, stop and find the cause rather than retrying (a second failure hides the first).
""",
    "no heading": """
Never assume that a file exists, because it may have been moved (or deleted).
Unless the user says otherwise, prefer the smallest change that works; if it does not, stop.
""",
    "code spans": """
## Commands

1. Run `git status` first, because uncommitted work would otherwise be lost.
2. If `config.json` is missing, copy `config.example.json` instead.
3. Pass `--verbose` only when a step fails, and `--dry-run` unless you are sure (it is safer).
""",
    "its name": """
## Using NAME

Before you start NAME, check that the request is really about NAME; if it is not, say so instead.
Run `NAME` only once for each request, because a second run would repeat the work.
""",
    "rare words": """
## Judgement

Experienced practitioners distrust their first hypothesis, because familiarity breeds careless shortcuts.
Unless the stakes are trivial, rehearse the riskiest manoeuvre on a disposable copy (never the original).
""",
}


def merged(name):
    """A mail-merged skill: one text, with the name dropped in."""
    spelled = name.replace("-", " ")
    body = f"""# {spelled.title()}

This skill provides automated assistance for {spelled} tasks.

## When to use

Use it when you mention "{spelled}" in a request, or need help with {spelled} patterns.

## Instructions

1. Give step-by-step guidance for {spelled} work
2. Follow industry best practices and patterns
3. Validate the outputs against common standards

## Example

Request: "Help me with {spelled}"
Result: The guidance is given, and the appropriate configuration is generated.

| Error | Cause | Solution |
|---|---|---|
| Configuration invalid | Missing required fields | Check the documentation for parameters |
| Permission denied | Insufficient access | Verify the credentials and permissions |
"""
    return skill(f'Handles {spelled} work. Use when asked for "{spelled}" or "{spelled} help"', body=body)


def vendor(name):
    """The text of an expert, with only the product's name changed."""
    description = f"Rotates the signing key of a {name} transit mount. Use when it has leaked, or is old"
    return skill(description, body=EXPERT.replace("vault", name).replace("Vault", name.title()))
