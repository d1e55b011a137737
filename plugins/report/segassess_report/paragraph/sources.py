"""Which stages made the tables, for which methods, and with which options."""

from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any, NamedTuple

from segassess_cleanup.options import Options as CleanupOptions
from segassess_common.collection.methods import CLEANED_SUFFIX
from segassess_common.declare import has_effect, options_of
from segassess_common.options import MaskOptions
from segassess_common.tables.results import Record, tagged_options
from segassess_common.tables.schema import tables_of
from segassess_features.options import Options as FeatureOptions
from segassess_region.options import Options as RegionOptions
from segassess_report.reading.study import Study
from segassess_threshold.options import Options as ThresholdOptions

STAGES = {  # with the words for what each makes
    "threshold": "the thresholds",
    "cleanup": "the clean-up",
    "pixel": "the pixel metrics",
    "region": "the object metrics",
    "features": "the features",
    "histogram": "the feature distributions",
    "selection": "the selection of metrics",
    "compare": "the statistics",
    "parseg": "PARSEG",
    "consensus": "the consensus",
    "recommend": "the pick",
    "review": "the questions",
}
SCORING = ("pixel", "region", "features")
READING_MASKS = ("cleanup", *SCORING, "parseg", "consensus", "recommend", "review")
READING = ("threshold", *READING_MASKS)
PIPELINES = ("run", "demo")  # their records hold the options of every stage, whether it ran or not

_DECLARED = {each.key: each for own in (RegionOptions, FeatureOptions, ThresholdOptions) for each in options_of(own)}
_CLEANING = {each.key for each in options_of(CleanupOptions)} - {each.key for each in options_of(MaskOptions)}


class Source(NamedTuple):
    """One command's share in the results."""

    command: str
    stages: frozenset[str]  # those whose results are on the page
    methods: frozenset[str] = frozenset()  # none if it read only tables, or only the ground truth
    options: Mapping[str, Any] = {}  # those that can change a result
    paths: frozenset[str] = frozenset()
    record: Record = {}  # noqa: RUF012

    def get(self, key: str) -> Any:
        return self.options.get(key)


def sources_of(study: Study) -> list[Source]:
    """Tables that came without their record have a source without options."""
    records = (record.get("of_earlier_masks", record) for record in study.records)
    recorded = [source for record in records for source in _sources(study, record) if source.stages]
    told = {stage for source in recorded for stage in source.stages}
    return recorded + [Source(s, frozenset([s])) for s in STAGES if s not in told and study.has(*_shown_tables(s))]


def has_cleaned_twins(study: Study) -> bool:
    """Whether every method was assessed both as it was and cleaned."""
    originals = {name.removesuffix(CLEANED_SUFFIX) for name in study.methods}
    return study.methods.keys() == originals | {name + CLEANED_SUFFIX for name in originals}


def _shown_tables(stage: str) -> list[str]:
    return ["review_ranking"] if stage == "review" else tables_of(stage)  # until answered, questions decide nothing


def _sources(study: Study, record: Record) -> Iterator[Source]:
    command, methods = record["stage"], _methods(study, record)
    stages = frozenset(stage for stage in STAGES if command in (stage, *PIPELINES) and _counts(study, record, stage))
    paths, idle = frozenset(tagged_options(record, "path")), tagged_options(record, "no_effect")
    own = record.get("method_options", {})  # where `gather` joined methods that were read in different ways
    for names, options in [(frozenset([name]), own[name]) for name in own] or [(methods, {})]:
        options = {key: value for key, value in (record.get("options", {}) | options).items() if key not in idle}
        yield Source(command, stages, names, _effective(options), paths, record)


def _counts(study: Study, record: Record, stage: str) -> bool:
    """Whether the stage ran, and no later command has replaced what it wrote."""
    options = record.get("options", {})
    if stage == "cleanup":
        return record["stage"] == stage or any(map(options.get, _CLEANING))
    if stage == "compare" and "alpha" not in options:  # `read_results` takes it from all but the ranking's record
        return False
    written = {PurePath(name).stem for name in record.get("files", _shown_tables(stage))}
    return study.has(*written.intersection(_shown_tables(stage)))


def _methods(study: Study, record: Record) -> frozenset[str]:
    names = record.get("methods", ())
    if record["stage"] == "cleanup":  # it names the masks that it read, and not those that it made
        folder = PurePath(record.get("options", {}).get("outDir") or "").name
        made = [name for name in (folder, *(name + CLEANED_SUFFIX for name in names), *names) if name in study.methods]
        names = [] if has_cleaned_twins(study) else made[:1]
    return frozenset(study.methods.keys() & set(names))


def _effective(options: Mapping[str, Any]) -> dict[str, Any]:
    """Less the defaults that had nothing to act on, such as the grey levels of textures that were not measured."""
    values = {_DECLARED[key].name: value for key, value in options.items() if key in _DECLARED}
    idle = (
        key
        for key, declared in _DECLARED.items()
        if declared.set_to and options.get(key) == declared.default and not has_effect(declared, values)
    )
    return {key: options[key] for key in options.keys() - set(idle)}
