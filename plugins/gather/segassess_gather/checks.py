"""Refuses parts that do not add up to one run."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.errors import first_few, raise_all
from segassess_common.tables.results import tagged_options
from segassess_gather.parts import Part, by_stage, for_folder


def check_parts(parts: Sequence[Part], out_dir: Path) -> None:
    problems = [*_versions(parts), *_missing_files(parts), *_annotators(parts)]
    if any(part.folder == out_dir.resolve() for part in parts):
        problems.append(f"{out_dir} is among the parts, whose tables would be overwritten. Choose another --outDir.")
    for same_stage in by_stage(parts).values():
        problems += _different_options(same_stage, one_method=False)
        for method in dict.fromkeys(method for part in same_stage for method in part.methods):
            own = [part for part in same_stage if method in part.methods]
            problems += [*_different_options(own, one_method=True), *_missing_shards(own, method)]
    raise_all(problems)


def _versions(parts: Sequence[Part]) -> Iterator[str]:
    folders = {part.record["version"]: part.folder for part in parts}
    if len(folders) > 1:
        found = " and ".join(f"{folder} by {version}" for version, folder in folders.items())
        yield f"The parts were made by different versions of segassess: {found}. Make them all with one."


def _annotators(parts: Sequence[Part]) -> Iterator[str]:
    folders = {tuple(p.record.get("references", ())): p.folder for p in parts if p.options.get("gtDir")}
    if len(folders) > 1:
        found = " and ".join(f"{at} has {first_few(names) or 'one ground truth'}" for names, at in folders.items())
        yield f"The parts have different annotators: {found}. Give them all the same --gtDir and --annotator."


def _missing_files(parts: Sequence[Part]) -> Iterator[str]:
    for part in parts:
        for file in part.tables.values():
            if not file.exists():
                yield f"{file} is missing, though {part.stage}.json lists it. Copy the whole folder, or run it again."


def _different_options(parts: Sequence[Part], *, one_method: bool) -> Iterator[str]:
    """How a method's own masks are read need only agree between its own shards."""
    first = parts[0]
    free = tagged_options(first.record, "no_effect")
    if not one_method:
        free |= tagged_options(first.record, "one_method")
    for key in sorted(first.options.keys() - free):
        settings = [_setting(part, key, one_method) for part in parts]
        for other, setting in zip(parts, settings, strict=True):
            if setting != settings[0]:
                yield (
                    f"{first.stage} ran with --{key} {settings[0]} in {first.folder}, but {setting} "
                    f"in {other.folder}. Run all the parts with the same options."
                )
                break


def _setting(part: Part, key: str, one_method: bool) -> Any:
    value = part.options.get(key)
    if not one_method and key in tagged_options(part.record, "by_folder"):
        value = for_folder(value, GROUND_TRUTH)  # the one folder that methods share
    if value is None or value == []:
        return "not given"
    # Workflow runners show each step the same folder under another path.
    return "given" if key in tagged_options(part.record, "path") else value


def _missing_shards(parts: Sequence[Part], method: str) -> Iterator[str]:
    subject = f"{parts[0].stage} of {method}"
    counts = sorted({part.shard[1] for part in parts})
    if len(counts) > 1:
        yield f"{subject} was cut into {counts[0]} shards and into {counts[1]}. Give the folders of one run only."
        return
    count, found = counts[0], {part.shard[0] for part in parts}
    if len(found) < count:
        first = [f"{i}/{count}" for i in itertools.islice((i for i in range(1, count + 1) if i not in found), 5)]
        yield (
            f"{subject} lacks {count - len(found)} of its {count} shards, such as {first_few(first)}. "
            "Run them, and add their folders with --results."
        )
