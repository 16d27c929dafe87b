"""The files of cchealth's own plugin, which describe what the scan looks for.

A file is exempt only in a plugin of this name and with one of these contents. A test prints the digests
whenever `plugin/` has changed.
"""

NAME = "cchealth"
DIGESTS: frozenset[str] = frozenset()


def digest_of(data: bytes) -> str:
    from hashlib import sha256

    return sha256(data.replace(b"\r\n", b"\n")).hexdigest()
