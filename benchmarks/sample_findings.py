"""Draws a seeded sample of `check`'s errors and warnings, to be labelled true or false by reading the files.

    python benchmarks/sample_findings.py FOLDER... [--size 60] [--seed 1]

Each folder is checked by itself with the defaults. The same folders, version and seed give the same sample.
"""

import argparse
import os
import random
from collections import Counter

import cchealth


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", metavar="FOLDER")
    parser.add_argument("--size", type=int, default=60, help="how many to draw of each severity")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    folders = sorted(map(os.path.realpath, arguments.folders), key=os.path.basename)
    found = [
        (folder, finding)
        for folder in folders
        for finding in cchealth.check(folder, config=False, baseline=False).findings
    ]
    for severity in ("error", "warning"):
        population = [(folder, finding) for folder, finding in found if finding.severity == severity]
        sample = random.Random(arguments.seed).sample(population, min(arguments.size, len(population)))
        print(f"# {len(sample)} of {len(population)} {severity}s")
        print("# population:", dict(Counter(os.path.basename(folder) for folder, _ in population)))
        print("# sample:", dict(Counter(finding.rule for _, finding in sample).most_common()))
        for finding in sorted((finding for _, finding in sample), key=lambda each: (each.rule, each.order)):
            print(finding.rule, finding.path, finding.line, finding.message, sep="\t")


if __name__ == "__main__":
    main()
