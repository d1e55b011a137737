"""Whatever explains the headline follows the headline's matching rule."""

import numpy as np
import pytest

from segassess_report.gallery.worst import worst_subjects
from segassess_report.reading.failures import faults
from segassess_report.reading.matches import headline_rule, object_outcomes
from segassess_report.reading.standings import standings
from segassess_report.reading.study import Study
from tests.report.pages import page_of
from tests.report.test_gallery import assessed, study_of
from tests.support import boxes, random_pair

KEYS = ("outcome", "gt_label", "pred_label")


def outcomes(table):
    return table.lazy().select(*KEYS, "iou", "gt_area").sort(KEYS).collect().rows()


def as_format_1(tables):
    return {name: table.drop("^(gt|pred|tp|fp|fn)_.*iou(50)?$") for name, table in tables.items()}


@pytest.mark.parametrize("rule", [{}, {"radius_factor": 5}, {"match": "iou", "iou_score": 0.7}], ids=str)
def test_counts_and_objects_are_those_of_a_run_at_iou_50(tmp_path, rule):
    masks = random_pair(3, (70, 90), count=70)
    strict, own = (assessed(tmp_path, *masks, **options)[1] for options in ({"match": "iou"}, rule))
    assert outcomes(object_outcomes(study_of(own))) == outcomes(strict["objects"]) != outcomes(own["objects"])
    for tables in (own, as_format_1(own)):
        (found,) = faults(study_of(tables), 1)
        assert (found.n_gt - found.tp, found.n_pred - found.tp) == strict["region"].select("fn", "fp").row(0)


def test_a_primary_metric_that_counts_centroid_matches_is_explained_by_them(tmp_path):
    _, tables = assessed(tmp_path, *random_pair(3))
    study = study_of(tables, "precision")
    assert outcomes(object_outcomes(study)) == outcomes(tables["objects"])
    assert "centroids closer than 0.5 times" in headline_rule(study)
    assert headline_rule(study_of(tables, "pq")) == "an IoU of at least 0.5"


def test_format_1_loses_its_loose_matches_unless_its_rule_was_stricter(tmp_path):
    truth, prediction = boxes(np.s_[2:12, 2:12], np.s_[16:26, 2:12]), boxes(np.s_[2:12, 2:12], np.s_[19:23, 5:9])
    tables = as_format_1(assessed(tmp_path, truth, prediction)[1])
    found = [row[:3] for row in outcomes(object_outcomes(study_of(tables)))]
    assert found == [("fn", 2, None), ("fp", None, 2), ("tp", 1, 1)]
    assert headline_rule(study_of(tables, match="iou", iouScore=0.7)) == "an IoU of at least 0.7"


def test_false_alarms_in_a_blank_image_are_named_and_shown(tmp_path):
    square = boxes(np.s_[2:12, 2:12])
    truth, prediction = {"a": square, "b": boxes(), "c": boxes()}, {"a": square, "b": boxes(), "c": square}
    dataset, tables = assessed(tmp_path, truth, prediction)
    assert "It predicts objects in 1 of the 2 images without any." in page_of(tables).text
    subjects = worst_subjects(Study(tables, []), dataset, "region", "f1_iou50", 1, 3)
    assert [subject.case.name for subject in subjects] == ["c", "a"]


def test_a_total_of_format_1_that_passes_over_a_failure_is_not_shown(tmp_path):
    square = boxes(np.s_[2:12, 2:12])
    _, tables = assessed(tmp_path, {"a": square, "b": square}, {"a": square, "b": boxes()}, boundary=True)
    old = {name: table.drop("diagonal", strict=False) for name, table in tables.items()}
    pooled = [standings(Study(each, []), "region", 1, "hausdorff").leader.pooled for each in (tables, old)]
    assert pooled == [pytest.approx(np.hypot(32, 32) / 2), None]


def test_the_page_states_the_headlines_rule_wherever_it_explains_errors(tmp_path):
    dataset, tables = assessed(tmp_path, boxes(np.s_[4:24, 4:24]), boxes(np.s_[10:18, 10:18]))
    sections = page_of(tables, dataset, options={"match": "centroid", "radiusFactor": 1.0}).sections
    assert "m misses 100% of the 1 true object" in sections["failures"]
    assert all("A match needs an IoU of at least 0.5." in sections[name] for name in ("failures", "gallery"))
    assert "IoU under 0.5" not in sections["gallery"]
    assert "a match required an IoU of at least 0.5. For the metrics of Goyal" in sections["reference"]
