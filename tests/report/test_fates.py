"""Each object has one fate."""

from collections import Counter

import numpy as np
import polars as pl
import pytest

from segassess_report.reading.failures import faults
from segassess_report.reading.fates import MATCHED, MERGED, MISSED, SPLIT, SPURIOUS, object_fates
from tests.report.test_gallery import assessed, study_of
from tests.report.test_matches import as_format_1
from tests.support import random_pair


def held_by(inner, outer):
    """From the pixels: each inner label that lies mostly in an outer one together with another, and that one."""
    holder = {
        int(a): int(b)
        for a in np.unique(inner[inner > 0])
        for b in np.unique(outer[(inner == a) & (outer > 0)])
        if 2 * (outer[inner == a] == b).sum() > (inner == a).sum()
    }
    held = Counter(holder.values())
    return {a: b for a, b in holder.items() if held[b] > 1}


@pytest.mark.parametrize("seed", range(4))
def test_fates_and_partners_are_those_of_the_pixels(tmp_path, seed):
    truth, prediction = random_pair(seed, (70, 90), count=70)
    _, tables = assessed(tmp_path, truth, prediction, min_area=1, radius_factor=5)
    swallowed, fragments = held_by(truth, prediction), held_by(prediction, truth)
    assert swallowed
    rows = object_fates(study_of(tables)).collect()
    for table in (tables["objects"], rows):
        assert dict(table.select("gt_label", "merged_into").drop_nulls().iter_rows()) == swallowed
    assert dict(tables["objects"].select("pred_label", "fragment_of").drop_nulls().iter_rows()) == fragments
    for true, predicted, fate in rows.select("gt_label", "pred_label", "fate").iter_rows():
        plain = MATCHED if true and predicted else MISSED if true else SPURIOUS
        split = true in fragments.values() or predicted in fragments
        assert fate == (MERGED if true in swallowed or predicted in swallowed.values() else SPLIT if split else plain)


def test_fates_add_up_with_tables_of_any_age(tmp_path):
    _, tables = assessed(tmp_path, *random_pair(3, (70, 90), count=70))
    older = tables | {"objects": tables["objects"].drop("merged_into", "fragment_of")}
    without = {name: table for name, table in tables.items() if name != "objects"}
    for given in (tables, older, as_format_1(older), without):
        (found,) = faults(study_of(given), 1)
        assert (found.true.total(), found.predicted.total()) == tables["region"].select("n_gt", "n_pred").row(0)
        assert found.from_objects == bool(found.true[MERGED]) == (given is not without)
    assert object_fates(study_of(tables), pl.col("image") == "none").collect().is_empty()
