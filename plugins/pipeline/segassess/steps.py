"""The steps of a run. Each imports its stage when its turn comes, and hands it only its own options."""

import dataclasses
from pathlib import Path

from segassess.masks import CANDIDATES, CONSENSUS, RECOMMENDED, cleaned_folders
from segassess.options import Options
from segassess.plan import cleaned_twins
from segassess_common.collection.dataset import Dataset
from segassess_common.tables import Tables

Pages = dict[str, bytes]  # by file name


@dataclasses.dataclass
class Run:
    """A run in progress, with a method for each step that `segassess.plan` names."""

    dataset: Dataset
    options: Options
    mask_root: Path  # masks that are made go below it
    tables: Tables = dataclasses.field(default_factory=dict)
    pages: Pages = dataclasses.field(default_factory=dict)

    @property
    def has_truth(self) -> bool:
        return any(case.truth for case in self.dataset.cases)

    def check_scoring(self) -> None:
        """Refuse unknown features, metrics and groups before the long work."""
        from segassess_compare.compare import check_comparison
        from segassess_features.measure import check

        variables = {case.name: case.variables for case in self.dataset.cases}
        check(self.dataset, self.options.features)
        region = self.options.region.for_classes(self.dataset.classes, self.dataset.class_names)
        wholes = {case.name: case.image for case in self.dataset.cases if case.region}
        check_comparison(
            list(variables),
            self.options.compare,
            variables,
            wholes,
            boundary=region.boundary,
            by_area=region.weighs_surfaces,
        )

    def threshold(self) -> None:
        from segassess_threshold.masks import threshold_dataset

        self.dataset, self.tables = threshold_dataset(self.dataset, self.options.threshold, self.mask_root / CANDIDATES)

    def cleanup(self) -> None:
        if not self.options.cleanup.cleans:
            return
        from segassess_cleanup.masks import clean_dataset

        twins = cleaned_twins(self.dataset.methods) if self.has_truth else None
        folders = cleaned_folders(self.dataset.methods, self.mask_root)
        cleaned = clean_dataset(self.dataset, self.options.cleanup, folders)
        self.dataset = _with_twins(self.dataset, cleaned, twins) if twins else cleaned

    def review(self) -> None:
        from segassess_review.answers import read_answers
        from segassess_review.review import review_dataset

        review = review_dataset(self.dataset, self.options.review, read_answers(self.options.review.answers))
        self.tables |= review.tables
        self.pages |= review.pages

    def parseg(self) -> None:
        from segassess_parseg.measure import parseg_tables

        self.tables |= parseg_tables(self.dataset, self.options.parseg)

    def measure(self) -> None:
        from segassess_common.overlap.measuring import Measuring, measure_dataset
        from segassess_features import measure as features
        from segassess_pixel import measure as pixel
        from segassess_region import measure as region

        dataset, options = self.dataset, self.options
        matching = options.region.for_classes(dataset.classes, dataset.class_names)

        stages = {
            "pixel": Measuring(lambda case, scan, threads: pixel.measure(case, scan, dataset, threads), pixel.tabulate),
            "region": Measuring(
                lambda case, scan, threads: region.measure(case, scan, matching, threads),
                lambda measured, cases: region.tabulate(measured, cases, options.region),
            ),
            "features": Measuring(
                lambda case, scan, threads: features.measure(case, scan, options.features, threads),
                lambda measured, cases: features.tabulate(measured, cases, options.features),
            ),
        }
        self.tables |= measure_dataset(dataset, options.reading, stages, hulls=options.region.rule.needs_hulls)

    def histogram(self) -> None:
        from segassess_histogram.measure import histogram_tables

        self.tables |= histogram_tables(self.tables, self.options.histogram, self.options.features.features)

    def selection(self) -> None:
        from segassess_selection.select import selection_tables

        self.tables |= selection_tables(self.tables, self.options.selection, self.dataset.class_names)

    def compare(self) -> None:
        from segassess_compare.compare import comparison_tables

        variables = {case.name: case.variables for case in self.dataset.cases}
        self.tables |= comparison_tables(self.tables, self.options.compare, variables, [self.dataset.record()])

    def consensus(self) -> None:
        from segassess_consensus.measure import consensus_tables

        self.tables |= consensus_tables(self.dataset, self.options.consensus, self._folder(CONSENSUS))

    def recommend(self) -> None:
        from segassess_recommend.recommend import recommend_tables

        self.tables |= recommend_tables(self.dataset, self.tables, self.options.recommend, self._folder(RECOMMENDED))

    def _folder(self, name: Path) -> Path | None:
        """Beside the ground truth the pick is only checked, and its masks are of no use."""
        return None if self.has_truth else self.mask_root / name


def _with_twins(dataset: Dataset, cleaned: Dataset, twins: dict[str, str]) -> Dataset:
    cases = [
        case._replace(
            predictions=case.predictions | {twin: done.predictions[method] for method, twin in twins.items()},
            scored=case.scored | {twins[method]: types for method, types in case.scored.items()},
        )
        for case, done in zip(dataset.cases, cleaned.cases, strict=True)
    ]
    return dataclasses.replace(dataset, cases=cases, methods=(*dataset.methods, *twins.values()))
