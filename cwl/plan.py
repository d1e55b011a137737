"""A workflow's first step: checks its job, and makes the lists that the later steps scatter over.

CWL cannot count or test without JavaScript. This needs only the standard library, since without containers
`python3` may not be the Python that has segassess.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

EXTENSION = re.compile(r"(\\?\.ome)?\\?\.[A-Za-z0-9]+$", re.IGNORECASE)


def plan(job: dict[str, Any]) -> dict[str, Any]:
    given, cleans, shards = job["folders"] > 0, any(job["cleanup"]), job["shards"]
    if shards < 1:
        sys.exit(f"Error: shards must be at least 1, not {shards}.")
    names = given_names(job) if given or job["groundTruth"] else algorithm_names(job)
    pattern = job["predPattern"] or job["filePattern"]
    # Masks that we made are OME-TIFF and no probability maps, whatever they were made from.
    ours = (EXTENSION.sub(".ome.tif", pattern) if given and pattern else ".+"), None
    first = (pattern, job["threshold"]) if given else ours
    groups = [(names, *first)]  # methods, with the pattern and the threshold that their masks are read by
    if cleans and job["groundTruth"]:
        cleaned = [f"{name}+cleanup" for name in names]
        check_distinct([*names, *cleaned])
        groups.append((cleaned, *ours))
    elif cleans:
        groups = [(names, *ours)]
    methods = [(name, pattern, threshold) for group, pattern, threshold in groups for name in group]
    apart = cleans and (bool(pattern) or job["threshold"] is not None)
    return {
        "makesCandidates": not given,
        "cleans": cleans,
        "patternToClean": first[0],
        "readApart": apart,
        "readAlike": not apart,
        # Folders go by number: a method's name is the user's text, and may be no safe file name.
        "cleanedFolders": [f"cleaned-{number}" for number in range(1, len(names) + 1)],
        "numbers": list(range(1, len(methods) + 1)),
        **columns(methods, "methods", "patterns", "thresholds"),
        "groupNumbers": list(range(1, len(groups) + 1)),
        **columns(groups, "groupMethods", "groupPatterns", "groupThresholds"),
        "shardShares": [f"{number}/{shards}" for number in range(1, shards + 1)],
        "shardNumbers": list(range(1, shards + 1)),
    }


def columns(rows: list[Any], *names: str) -> dict[str, list[Any]]:
    return {name: [row[index] for row in rows] for index, name in enumerate(names)}


def given_names(job: dict[str, Any]) -> list[str]:
    names, folders = job["method"], job["folders"]
    if not folders or len(names) != folders:
        sys.exit(f"Error: the job has {folders} folders in predDir and {len(names)} names in method. Name each.")
    check_distinct([*names, "ground_truth"])
    return names


def algorithm_names(job: dict[str, Any]) -> list[str]:
    asked = job["algorithm"] or "all"
    words = {word.strip().lower() for word in (asked if isinstance(asked, str) else ",".join(asked)).split(",")}
    names = [name for name in job["algorithms"] if words & {name, "all"}]
    if len(names) < 2:
        sys.exit(f"Error: a ranking needs two or more of {', '.join(job['algorithms'])} in algorithm.")
    return names


def check_distinct(names: list[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            sys.exit(f"Error: two methods would both be called {name}. Rename one.")


if __name__ == "__main__":
    Path("cwl.output.json").write_text(json.dumps(plan(json.loads(Path("job.json").read_bytes()))))
