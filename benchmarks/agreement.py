"""How far the scores agree with a reader's ratings, and whether padding raises them.

    python benchmarks/agreement.py FOLDER [--set unseen] [--ratings FILE] [--uncapped]

FOLDER holds each rated repository as `owner--name`, at the commit that the ratings give. The ratings are
model-labelled, from 1 to 5. docs/figures.md has the question that they answer.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from functools import cache
from pathlib import Path

import cchealth
from cchealth.model.grades import grade_of

HERE = Path(__file__).parent
WEAK, GOOD = 2, 4
PADDED = 20


@cache
def health(root: Path, with_capped: bool) -> dict[str, tuple[str, float]]:
    components = (each for each in cchealth.check(root).components if with_capped or not each.capped)
    return {each.path: (each.kind, each.score) for each in components}


@cache
def assessment(root: Path) -> dict[str, float]:
    return {each.path: each.score for each in cchealth.assess(root).skills}


def correlation(pairs: list[tuple[float, float]]) -> str:
    """Spearman's, with equal values sharing a rank."""
    columns = zip(*pairs, strict=True)
    ranks = [[sum(other < one for other in own) + own.count(one) / 2 for one in own] for own in columns]
    return f"{statistics.correlation(*ranks):.2f} on {len(pairs)}"


def spread(values: list[float]) -> str:
    weak = statistics.mean(value <= WEAK for value in values)
    good = statistics.mean(value >= GOOD for value in values)
    return f"{len(values)}, rated {statistics.mean(values):.1f} on average; {weak:.0%} weak, {good:.0%} good"


def alone(path: Path, padding: str) -> tuple[float, float]:
    """Both scores of a skill by itself, with the padding appended."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(path.parent, Path(scratch, path.parent.name), symlinks=True)
        padding = padding.replace("NAME", path.parent.name.replace("-", " "))
        (copy / path.name).write_bytes(path.read_bytes() + f"\n{padding}".encode())
        return cchealth.check(copy).score or 0.0, cchealth.assess(copy).score


def padding_gains(paths: list[Path]) -> list[tuple[float, float]]:
    """For each padding, the mean gain in `check` and in `assess`."""
    paddings = ["", *(HERE / "paddings.md").read_text(encoding="utf-8").split("\n---\n")]
    scores = ([alone(path, padding) for path in paths] for padding in paddings)
    bare, *padded = ([statistics.mean(column) for column in zip(*each, strict=True)] for each in scores)
    return [(checked - bare[0], assessed - bare[1]) for checked, assessed in padded]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", default="unseen", choices=("unseen", "tuned"))
    parser.add_argument("--ratings", type=Path, default=HERE / "ratings.jsonl")
    parser.add_argument("--uncapped", action="store_true", help="leave out what is capped, as it won't load")
    arguments = parser.parse_args()
    skills, others, assessed, weak, twice = [], [], [], [], []
    for row in map(json.loads, arguments.ratings.read_text(encoding="utf-8").splitlines()):
        if row.get("set", arguments.set) != arguments.set:
            continue
        root = (arguments.folder / row["repository"].replace("/", "--")).resolve()
        if not (path := root / row["path"]).is_file():
            sys.exit(f"{path} is missing. Check out {row['repository']} at {row['commit']}.")
        kind, score = health(root, not arguments.uncapped).get(str(path), (None, 0.0))
        twice += [(row["second"], row["value"])] if "second" in row else []
        if kind == "skill":
            skills.append((score, row["value"]))
            assessed += [(assessment(root)[str(path)], row["value"])] if str(path) in assessment(root) else []
            weak += [path] if row["value"] <= WEAK else []
        elif kind:
            others.append((score, row["value"]))
    weak_with_a = [score >= 90 for score, value in skills + others if value <= WEAK]
    good_with_b = [score >= 80 for score, value in skills + others if value >= GOOD]
    print("check, skills:", correlation(skills))
    print("check, agents and commands:", correlation(others))
    print("assess, skills:", correlation(assessed))
    print(f"weak with an A: {sum(weak_with_a)} of {len(weak_with_a)}")
    print(f"good with an A or a B: {sum(good_with_b)} of {len(good_with_b)}")
    if twice:
        print("a second rating:", correlation(twice))
    for grade in "ABCDF":
        if values := [value for score, value in skills + others if grade_of(score) == grade]:
            print(f"{grade}:", spread(values))
    gains = padding_gains(weak[:PADDED])
    print("padding, check/assess:", ", ".join(f"{one:+.1f}/{other:+.1f}" for one, other in gains))


if __name__ == "__main__":
    main()
