"""The one exception that cchealth raises on purpose."""


class UsageError(Exception):
    """A wrong call or unusable input. The message names the cause; the command line exits with 2."""


class NothingToCheck(UsageError):
    """The paths are right, but hold nothing that the client would load."""
