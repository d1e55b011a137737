"""Groups and strata, from file patterns and metadata."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from segassess_common.errors import InputError
from segassess_common.tables.scores import OVERALL
from segassess_compare.grouping import image_groups
from segassess_compare.options import Options
from tests.compare.tables import compared, results_folder, score_table
from tests.support import boxes, segassess, write_images

IMAGES = ["A_01.x", "A_02.x", "B_01.x"]
VARIABLES = {image: {"well": image[0], "field": int(image[2:4])} for image in IMAGES}


@pytest.mark.parametrize("groups", [7, 35])
def test_a_group_counts_as_one_image_with_its_mean(groups):
    random = np.random.default_rng(0)
    values = random.random((3, 100))
    member = random.permutation(np.r_[np.arange(groups), random.integers(groups, size=100 - groups)])
    variables = {f"i{index:04}": {"patient": f"p{group:02}"} for index, group in enumerate(member)}
    grouped = compared(variables, region=score_table(f1=values), options={"group_by": "patient"})
    means = np.transpose([values[:, member == group].mean(axis=1) for group in range(groups)])
    plain = compared(region=score_table(f1=means))
    assert grouped["ranking"].select("n", "n_units").row(0) == (100, groups)
    assert_frame_equal(grouped["ranking"].drop("n", "unit"), plain["ranking"].drop("n", "unit"), rel_tol=1e-9)
    assert_frame_equal(grouped["pairwise"].drop("unit"), plain["pairwise"].drop("unit"), rel_tol=1e-9)


def test_each_stratum_equals_its_images_alone_and_the_overall_rows_stay():
    table = score_table(f1_iou50=np.random.default_rng(0).random((3, 45)))
    variables = {f"i{index:04}": {"tissue": "skin" if index % 5 else "gut"} for index in range(45)}
    found = compared(variables, region=table, options={"stratify_by": "tissue"})
    for stratum in (OVERALL, "gut", "skin"):
        images = [image for image, own in variables.items() if stratum in (OVERALL, own["tissue"])]
        alone = compared(region=table.filter(pl.col("image").is_in(images)))
        for name in ("ranking", "pairwise", "overall"):
            assert_frame_equal(found[name].filter(stratum=stratum).drop("stratum"), alone[name])
    assert found["image_groups"].row(0) == ("i0000", None, "gut")


@pytest.mark.parametrize(
    ("images", "groups"),
    [
        (["a_t0", "a_t1", "b_t07", "b_t08", "c_t1", "d"], ["a", "a", "b", "b", None, None]),
        (["w1_t1_c1", "w1_t2_c1", "w2_t1_c1", "w2_t2_c1"], ["w1_c1", "w1_c1", "w2_c1", "w2_c1"]),
        (["t000", "t001", "x_frame1", "x_frame2"], ["series", "series", "x", "x"]),
        (["man_seg002", "man_seg_005_012", "02_man_seg1", "02_man_seg7"], ["series", "series", "02", "02"]),
        (["t1", "t2", "set1", "set2", "a_tile1", "a_tile2", "p_t1ce", "p_t2ce"], [None] * 8),
    ],
)
def test_frames_are_known_by_their_names(images, groups):
    assert image_groups(images, Options(), {})["group"].to_list() == groups


def test_a_time_series_is_one_unit_unless_the_user_says_otherwise(tmp_path, caplog):
    series = np.stack([boxes(np.s_[2:9, 2:9], np.s_[12:19, 12:19])] * 8)
    folders = [
        write_images(tmp_path / name, {"cells": frames}, imagej=True, metadata={"axes": "TYX"})
        for name, frames in (("gt", series), ("whole", series), ("less", series * (series != 2)))
    ]
    scores = segassess("region", tmp_path / "scores", gtDir=folders[0], predDir=folders[1:]).out
    as_one = segassess("compare", tmp_path / "one", results=scores)
    assert as_one.table("overall").select("n_units", "best").rows() == [(1, False)] * 2
    assert "--groupBy image" in as_one.text + caplog.text
    apart = segassess("compare", tmp_path / "apart", results=scores, groupBy="image").table("overall")
    assert apart.select("method", "n_units", "best").rows() == [("whole", 8, True), ("less", 8, False)]


def test_too_few_groups_are_said(caplog):
    table = score_table(images=IMAGES, f1_iou50=np.eye(3))
    compared(VARIABLES, region=table, options={"group_by": "well"})
    assert "At least 6 groups are needed" in caplog.text
    assert "the primary metric has 2" in caplog.text


def test_variables_come_from_the_records_of_all_shards(tmp_path):
    masks = write_images(tmp_path / "masks", dict.fromkeys(IMAGES, boxes(np.s_[4:9, 4:9])))
    pattern = "{well:c}_{field:dd}.x.tif"
    shards = [
        segassess("pixel", tmp_path / str(i), gtDir=masks, predDir=masks, filePattern=pattern, shard=f"{i}/2").out
        for i in (1, 2)
    ]
    run = segassess("compare", tmp_path / "out", results=shards, groupBy="well,field", stratifyBy="well")
    assert run.table("image_groups").select("group", "stratum").rows() == [("A/1", "A"), ("A/2", "A"), ("B/1", "B")]


@pytest.mark.parametrize("ending", [".x", ".x.png", ".x.ome.tif", ".x.TIF", ".*"])
def test_a_pattern_of_its_own_fits_with_or_without_an_extension(tmp_path, ending):
    results = results_folder(tmp_path / "in", region=score_table(images=IMAGES, f1=np.eye(3)))
    run = segassess("compare", tmp_path, results=results, filePattern="{well:c}_{field:d+}" + ending, groupBy="well")
    assert run.table("image_groups")["group"].to_list() == ["A", "A", "B"]


def test_a_pattern_must_fit_every_image(tmp_path):
    results = results_folder(tmp_path / "in", region=score_table(images=IMAGES, f1=np.eye(3)))
    run = segassess("compare", tmp_path, results=results, filePattern="A_{field:d+}.x", groupBy="field", status=2)
    assert "does not fit the images B_01.x" in run.text


def patients(tmp_path, text, images=IMAGES, variables=VARIABLES, encoding="utf-8"):
    (tmp_path / "metadata.csv").write_text(text, encoding)
    options = Options(metadata=tmp_path / "metadata.csv", group_by="patient")
    return image_groups(images, options, variables)["group"].to_list()


@pytest.mark.parametrize(
    "text",
    [
        "image,patient\nB_01.x,1\nA_01.x,001\nA_02.x,001\nother,7\n",
        "patient;File\r\n001;A_01.x.tif\r\n 001 ;C:\\scans\\A_02.x.ome.tif\r\n1;scans/B_01.x.png\r\n",
        "well,patient\nA,001\nB,1\nC,\n",
        "well,field,patient\nA,01,001\nA,2,001\nB,1,1\nB,2,9\n",
        "Image,stain,patient\nA_01.x,red,001\nA_01.x,blue,001\nA_02.x,red,001\nB_01.x,red,1\n",
    ],
    ids=["names", "paths", "plate map", "two variables", "a row per channel"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_metadata_as_users_write_it(tmp_path, text, encoding):
    assert patients(tmp_path, text, encoding=encoding) == ["001", "001", "1"]


def test_numbered_images_are_not_mistaken_for_numbered_patients(tmp_path):
    assert patients(tmp_path, "patient,image\n2,1\n1,2\n1,3\n", ["1", "2", "3"], {}) == ["2", "1", "1"]
    with pytest.raises(InputError, match="could be in the columns patient, file"):
        patients(tmp_path, "patient,file\n2,1\n1,2\n1,3\n", ["1", "2", "3"], {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,patient\nA_01.x,1\nA_02.x,\n", "no value for the images A_02.x, B_01.x"),
        ("well,patient\nA,1\nA,2\nB,3\n", "gives A_01.x several values of patient: 1, 2"),
        ("name,patient\nsomething,1\n", "no column with the images' names"),
        ("well,donor\nA,1\nB,2\n", "Choose among donor, field, image, series, well"),
    ],
)
def test_faulty_metadata(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        patients(tmp_path, text)


def test_metadata_may_be_a_folder_with_one_table(tmp_path):
    def strata():
        return image_groups(IMAGES, Options(metadata=tmp_path, stratify_by="dose"), VARIABLES)["stratum"].to_list()

    pl.DataFrame({"well": ["A", "B"], "dose": [0, 10]}).write_parquet(tmp_path / "plate.parquet")
    assert strata() == ["0", "0", "10"]
    (tmp_path / "other.csv").touch()
    with pytest.raises(InputError, match="holds 2 files"):
        strata()


def test_other_refusals(tmp_path):
    with pytest.raises(InputError, match="no effect"):
        Options(metadata=tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        image_groups(IMAGES, Options(metadata=tmp_path / "none.csv", group_by="well"), VARIABLES)
    with pytest.raises(InputError, match="marks the overall results"):
        image_groups(["a"], Options(stratify_by="kind"), {"a": {"kind": OVERALL}})


def test_names_that_a_spreadsheet_stripped_of_their_zeros(tmp_path):
    (metadata := tmp_path / "patients.csv").write_text("Image,patient\n0,a\n7,b\n10,c\n")

    def groups(*images):
        table = score_table(images=images, f1=[[0.5] * len(images)])
        return compared(region=table, options={"metadata": metadata, "group_by": ("patient",)})["image_groups"]

    assert groups("000", "007", "010")["group"].to_list() == ["a", "b", "c"]
    with pytest.raises(InputError, match="no value for the images 007"):
        groups("000", "007", "07")
