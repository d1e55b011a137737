"""The tables of several annotators are those of separate runs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from PIL import Image
from polars.testing import assert_frame_equal

from segassess import evaluate
from segassess_common.collection import annotators
from segassess_common.collection.opening import open_dataset
from segassess_common.errors import log
from segassess_common.options import ScanOptions
from segassess_common.overlap import measuring
from segassess_common.tables.references import against
from tests.annotators.panel import ANNOTATORS, IMAGES, QUICK, folders, masks, slide
from tests.shipping.support import assert_same_tables
from tests.support import DATA, needs_data, segassess, write_images

MEASURED = ("pixel", "pixel_total", "region", "region_total", "objects", "features", "histogram", "histogram_total")


def mean_of(results, subject, reference):
    return results.annotators.filter(subject=subject, reference=reference)["mean"].item()


def assert_equal_to_separate_runs(references, methods, **options):
    options |= QUICK
    together, by_image = evaluate(references, methods, **options), []
    for name, truth in references.items():
        alone = evaluate(truth, methods, **options)
        for table in MEASURED:
            assert_frame_equal(against(together.tables[table], name), alone.tables[table])
        for method, mean in alone.overall.select("method", "mean").rows():
            assert mean_of(together, method, name) == pytest.approx(mean)
        by_image.append(alone.region)
    expected = pl.concat(by_image).group_by("method", "image").agg(pl.mean("f1_iou50"))
    expected = expected.group_by("method").agg(pl.mean("f1_iou50"))
    assert dict(together.overall.select("method", "mean").rows()) == pytest.approx(dict(expected.rows()))
    return together


@needs_data
def test_experts_equal_separate_runs():
    *experts, last = sorted((DATA / "experts").glob("expert_*"))[:3]
    together = assert_equal_to_separate_runs({path.name: path for path in experts}, {last.name: last})
    pair = evaluate(experts[0], {"other": experts[1]}, **QUICK)
    assert mean_of(together, "expert_2", "expert_1") == pytest.approx(pair.overall["mean"].item())


def test_annotators_who_did_some_images_equal_separate_runs():
    references = {"ann": masks("ann", IMAGES[:6]), "bob": masks("bob", IMAGES[3:]), "cy": masks("cy", IMAGES[4:5])}
    methods = {name: masks(name) for name in ("a", "b")}
    together = assert_equal_to_separate_runs(references, methods)
    assert together.overall["n_units"].to_list() == [8, 8]
    shared = IMAGES[3:6]
    pair = evaluate(masks("ann", shared), {"bob": masks("bob", shared)}, **QUICK)
    assert mean_of(together, "bob", "ann") == pytest.approx(pair.overall["mean"].item())
    assert together.versus_annotators["n_units"].to_list() == [3, 3]
    counts = together.region.filter(method="a").group_by("image").agg(pl.mean("n_gt", "n_pred"))
    bias = 100 * (counts["n_pred"].sum() / counts["n_gt"].sum() - 1)
    assert together.bias.filter(method="a")["count_percent"].item() == pytest.approx(bias)


def test_two_annotators_meet_only_where_neither_ignores():
    ann, bob = masks("ann", IMAGES[:2]), masks("bob", IMAGES[:2])
    either = {name: mask.copy() for name, mask in ann.items()}
    for name in ann:
        ann[name][:17], bob[name][:, :17] = 99, 99
        either[name][:17], either[name][:, :17] = 99, 99
    options = {"ignore_label": 99, "boundary": True}
    together = assert_equal_to_separate_runs({"ann": ann, "bob": bob}, {"m": masks("m", IMAGES[:2])}, **options)
    pair = evaluate(either, {"bob": masks("bob", IMAGES[:2])}, **options, **QUICK)
    assert_frame_equal(against(together.region_annotators, "ann"), pair.region)
    assert_frame_equal(against(together.pixel_annotators, "ann"), pair.pixel)


def test_one_scan_of_an_image_serves_all_annotators(monkeypatch):
    scanned, scan = [], measuring.scan_classes
    monkeypatch.setattr(measuring, "scan_classes", lambda *given, **how: scanned.append(0) or scan(*given, **how))
    evaluate({who: masks(who) for who in ANNOTATORS}, {"m": masks("m")}, **QUICK)
    assert len(scanned) == len(IMAGES)


def test_order_names_formats_and_kinds_change_nothing(tmp_path):
    options = folders(tmp_path) | QUICK
    plain = segassess("run", tmp_path / "plain", **options).out
    for name, mask in masks("bob").items():
        (tmp_path / "bob" / f"{name}.tif").unlink()
        Image.fromarray(255 * (mask > 0).astype(np.uint8)).save(tmp_path / "bob" / f"{name}_mask.png")
    other = segassess("run", tmp_path / "other", **options | {"gtDir": options["gtDir"][::-1]}).out
    for name in ("region", "region_annotators", "ranking", "annotators", "versus_annotators", "bias", "selection"):
        assert (other / f"{name}.csv").read_bytes() == (plain / f"{name}.csv").read_bytes()


def test_shards_and_stages_give_the_tables_of_run(tmp_path):
    options = folders(tmp_path, ann=masks("ann", IMAGES[1:]), cy=masks("cy", IMAGES[:1]))
    whole = segassess("run", tmp_path / "whole", **options | QUICK).out
    parts = [segassess("run", tmp_path / f"part{n}", shard=f"{n}/2", **options | QUICK).out for n in (1, 2)]
    out = segassess("gather", tmp_path / "joined", results=parts).out
    segassess("histogram", out, gtDir=out, predDir=out)
    segassess("selection", out, results=out)
    segassess("compare", out, results=out, metrics=QUICK["metrics"])
    assert "annotators.csv" in assert_same_tables(out, whole)
    segassess("report", out, results=out, **options)
    assert "<img" in (out / "report.html").read_text(encoding="utf-8")


def test_regions_serve_all_annotators(tmp_path):
    regions = np.zeros((640, 640), np.uint8)
    regions[10:200, 30:300], regions[300:500, 200:400] = 1, 2
    people = {"ann": {"s": slide("ann")}, "bob": {"s": slide("bob")}}
    options = {"region_dir": write_images(tmp_path, {"s": regions})}
    together = assert_equal_to_separate_runs(people, {"m": {"s": slide("m")}}, **options)
    pair = evaluate(people["ann"], {"bob": people["bob"]}, **options, **QUICK)
    assert_frame_equal(against(together.region_annotators, "ann"), pair.region)


def test_a_class_that_one_annotator_never_drew_is_still_a_class():
    ann = {name: (mask > 0) + (mask > 8).astype(np.uint8) for name, mask in masks("ann").items()}
    bob = {name: (mask > 0).astype(np.uint8) for name, mask in masks("bob").items()}
    found = evaluate({"ann": ann, "bob": bob}, {"m": ann}, input_classes=2, **QUICK)
    alone = evaluate(bob, {"m": ann}, classes=[1, 2], **QUICK)
    assert_frame_equal(against(found.pixel, "bob"), alone.pixel)


def test_a_bad_file_of_one_annotator_is_skipped_for_all(tmp_path):
    options = folders(tmp_path)
    (tmp_path / "bob" / "img2.tif").write_bytes(b"II*\0 cut")
    assert "With bob as the ground truth" in segassess("pixel", tmp_path / "out", status=2, **options).text
    run = segassess("pixel", tmp_path / "out", onError="skip", **options)
    assert set(run.table("pixel")["image"]) == set(run.table("pixel_annotators")["image"]) == {*IMAGES} - {"img2"}


def test_messages_come_once_with_their_paths_intact_and_other_threads_are_not_held_back(tmp_path, monkeypatch, caplog):
    def opening(options, truth, **sources):
        log.warning("For all")
        log.warning("In /ground_truth/%s", truth.name)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(log.warning, "Elsewhere").result()
        assert caplog.messages[-1] == "Elsewhere"
        return open_dataset(options, truth=truth, **sources)

    monkeypatch.setattr(annotators, "open_dataset", opening)
    annotators.open_references(ScanOptions(), {who: write_images(tmp_path / who, masks(who)) for who in ("ann", "bob")})
    own = [f"With {who} as the ground truth: In /ground_truth/{who}" for who in ("ann", "bob")]
    assert [r.message for r in caplog.records if r.levelname == "WARNING"] == ["Elsewhere"] * 2 + ["For all", *own]


def test_a_pattern_leaves_out_the_method_and_parents_tell_folders_apart(tmp_path):
    for who in ANNOTATORS:
        write_images(tmp_path / who / "masks", masks(who))
    pattern, method = tmp_path / "*" / "masks", tmp_path / "cy" / "masks"
    run = segassess("pixel", tmp_path / "out", gtDir=pattern, predDir=method)
    assert run.table("pixel_total")["reference"].to_list() == ["ann/masks", "bob/masks"]
    assert evaluate(str(pattern), method, **QUICK).pixel_total["reference"].to_list() == ["ann/masks", "bob/masks"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda root: {"predDir": root / "ann"}, "either as --gtDir or as --predDir"),
        (lambda root: {"predDir": root / "ann", "method": "m"}, "scored against itself"),
        (lambda root: {"gtDir": [root / "ann"] * 2}, "Two annotators are both called"),
        (lambda root: {"gtCoverage": "partial"}, "only some objects"),
        (lambda root: {"annotator": "x"}, "Name all or none"),
        (lambda root: {"maskType": "ann=binary,ann=labels"}, "two values"),
        (lambda root: {"minArea": [3, 4]}, "given twice"),
        (
            lambda root: {
                "gtDir": [write_images(root / w, masks(w, IMAGES[n : n + 2])) for w, n in (("x", 0), ("y", 2))]
            },
            "have an image in common",
        ),
    ],
)
def test_what_cannot_work_is_refused(tmp_path, change, message):
    assert message in segassess("region", tmp_path / "out", status=2, **folders(tmp_path) | change(tmp_path)).text
