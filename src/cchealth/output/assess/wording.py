"""What several formats of `assess` share."""

from cchealth.assessment.results import AssessResult
from cchealth.output.repositories import RepositoryRow, repository_rows


def repositories(result: AssessResult) -> list[RepositoryRow]:
    failing = [skill.path for skill in result.skills if skill.grade == "F"]
    return repository_rows(result.skills, {"graded F": failing})
