"""Whether the user has accepted the client's trust dialog for a project."""

import os
from typing import Any

from cchealth.files.repository import Repository
from cchealth.syntax.scalars import as_mapping


def is_trusted(state: dict[str, Any], project: str, repository: Repository | None) -> bool:
    """Trust in the repository counts. Trust in a folder above it doesn't."""
    projects = as_mapping(state.get("projects"))
    states = (
        as_mapping(projects.get(folder.replace(os.sep, "/"))) for folder in (project, *(repository or ()))
    )
    return any(one.get("hasTrustDialogAccepted") for one in states)
