"""Letter grades, shared by health scores and assessments."""

GRADE_FLOORS = {"A": 90, "B": 80, "C": 70, "D": 60, "F": 0}


def grade_of(score: float) -> str:
    return next(letter for letter, floor in GRADE_FLOORS.items() if score >= floor)
