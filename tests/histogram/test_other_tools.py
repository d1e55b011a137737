"""The stage on the tables of Nyxus, CellProfiler, ImageJ and regionprops."""

import csv

import numpy as np
import polars as pl
import pytest
from scipy import stats
from skimage.measure import regionprops_table

from segassess_histogram.columns import describes_objects
from tests.support import DATA, needs_data, random_pair, segassess

TABLES = DATA / "tables"


@pytest.fixture
def compare(tmp_path):
    """Run on two sources, each a file's text or ``{name: text}``; give the table, or the error's text."""

    def write(name, source):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        for file, text in (source if isinstance(source, dict) else {f"{name}.csv": source}).items():
            (folder / file).write_text(text, encoding="utf-8", newline="")
        return folder if isinstance(source, dict) else folder / f"{name}.csv"

    def run(truth, prediction, status=0, **options):
        sources = {"gtDir": write("gt", truth), "predDir": write("unet", prediction)}
        result = segassess("histogram", tmp_path / "out", status=status, **sources, **options)
        return result.text if status else result.table("histogram")

    return run


def summary(table):
    return table.select("image", "feature", "n_gt", "n_pred", "wasserstein").rows()


def test_one_file_for_each_image_of_regionprops(compare):
    pandas = pytest.importorskip("pandas")
    properties = ("label", "area", "centroid", "bbox", "image", "slice")
    masks = {"a.1": random_pair(0), "b": (random_pair(1)[0], np.zeros((48, 60), np.uint8))}
    sides = [{name: regionprops_table(pair[i], properties=properties) for name, pair in masks.items()} for i in (0, 1)]
    truth, prediction = (
        {f"{name}{ending}.csv": pandas.DataFrame(table).to_csv() for name, table in side.items()}
        for side, ending in zip(sides, (".tif", "_masks"), strict=True)
    )
    areas = [side["a.1"]["area"] for side in sides]
    assert summary(compare(truth | {"notes.txt": "hello", "._b.csv": "\0"}, prediction)) == [
        ("a.1", "area", *map(len, areas), pytest.approx(stats.wasserstein_distance(*areas))),
        ("b", "area", len(sides[0]["b"]["area"]), 0, None),
    ]


def test_nyxus(compare):
    header = "intensity_image,mask_image,phys_unit,ROI_label,t_index,c_index,phys_x,MEAN,CENTROID_X,BBOX_XMIN\n"
    rows = "/i/a.ome.tif,/{0}/a.ome.tif,,1,0,0,1,{1},5,5\n/i/b.ome.tif,/{0}/b.ome.tif,,1,0,0,1,7,5,5\n"
    table = compare(header + rows.format("gt", 10), header + rows.format("unet", 12.5))
    assert summary(table) == [("a", "MEAN", 1, 1, 2.5), ("b", "MEAN", 1, 1, 0)]
    assert set(table["method"]) == {"unet"}


def test_channels_are_never_blurred_into_one_distribution(compare):
    text = "mask_image,ROI_label,c_index,MEAN\na.tif,1,0,10\na.tif,1,1,900\n"
    longer = text + "a.tif,2,0,5\n"
    assert "several rows for ROI_label 1" in compare(longer, longer, status=2)
    assert "several rows for ROI_label 1 of the image a" in compare(text, text, status=2)
    table = compare(text, text.replace("900", "901"), imageColumn="mask_image,C_INDEX")
    assert summary(table) == [("a_0", "MEAN", 1, 1, 0), ("a_1", "MEAN", 1, 1, 1)]
    assert "no column 'well'" in compare(text, text, imageColumn="well", status=2)


def cellprofiler(files, rows, prefix=""):
    images = "".join(f"0,overlay{n}.png,{name},abc,{n}\n" for n, name in enumerate(files, 1))
    return {
        f"{prefix}Image.csv": "Count_Nuclei,FileName_Border,FileName_DNA,MD5Digest_DNA,ImageNumber\n" + images,
        f"{prefix}Experiment.csv": "Key,Value\nCellProfiler_Version,4.2.6\n",
        f"{prefix}Nuclei.csv": "ImageNumber,ObjectNumber,AreaShape_Area,Location_Center_X\n" + rows,
    }


def test_cellprofilers_images_pair_by_file_name_and_may_be_empty(compare):
    truth = cellprofiler(["a.tif", "b.tif", "c.tif"], "1,1,10,0\n2,1,20,0\n3,1,30,0\n")
    prediction = cellprofiler(["c.tif", "b.tif", "a.tif"], "1,1,33,0\n3,1,11,0\n", "MyExpt_")
    assert summary(compare(truth, prediction)) == [
        ("a", "AreaShape_Area", 1, 1, 1),
        ("b", "AreaShape_Area", 1, 0, None),
        ("c", "AreaShape_Area", 1, 1, 3),
    ]


def test_cellprofilers_kinds_of_object_are_not_mixed(compare):
    folder = cellprofiler(["a.tif"], "1,1,10,0\n")
    folder["Cells.csv"] = folder["Nuclei.csv"].replace("10", "50")
    assert "both hold objects of the image a" in compare(folder, folder, status=2)
    assert summary(compare(folder, folder, filePattern="Cells.csv")) == [("a", "AreaShape_Area", 1, 1, 0)]
    assert "a row for each image" in compare(folder["Image.csv"], folder, status=2)


def test_imagej_with_labels_and_a_summary(compare):
    text = (
        " \tLabel\tArea\tX\tFeretX\tSlice\n1\ta.tif:0001-0042\t10\t1\t1\t1\n2\ta.tif:0002-0050\t{}\t1\t1\t1\n"
        "3\tb.tif\t5\t1\t1\t1\n4\tMean\t9\t1\t1\t1\n5\tSD\t3\t0\t0\t0\n6\tMin\t5\t1\t1\t1\n7\tMax\t12\t1\t1\t1\n"
    )
    table = compare({"Results.xls": text.format(12)}, {"Results.csv": text.format(16)})
    assert summary(table) == [("a", "Area", 2, 2, 2), ("b", "Area", 1, 1, 0)]


def test_imagej_files_whose_label_is_the_same_title(compare):
    files = {f"{name}.csv": f" ,Label,Area\n1,Mask,{area}\n" for name, area in (("a", 1), ("b", 2))}
    assert compare(files, files)["image"].to_list() == ["a", "b"]


def test_an_image_without_rows_is_missing_unless_said_to_be_empty(compare):
    truth, prediction = "file,area\n001,1\n002,2\n", "file,area\n001,4\n"
    assert "--missingImages empty" in compare(truth, prediction, status=2)
    table = compare(truth, prediction, missingImages="empty")
    assert summary(table) == [("001", "area", 1, 1, 3), ("002", "area", 1, 0, None)]
    assert "is named like" in compare(truth, "file,area\nx,4\ny,1\n", missingImages="empty", status=2)


def test_a_spreadsheets_copy_gives_the_same_table(compare):
    clean = "image,label,area,roundness\na,1,1200,0.5\na,2,30,0.25\nb,1,7,\n"
    saved = (
        "\ufeffNuclei, day 3;;;\r\n\r\nIMAGE;Label;Area ;ROUNDNESS\r\na;1;1.200;0,5\r\n;;;\r\n a ;2;30;0,25\r\n"
        "b;1;7;#DIV/0!\r\nTotal;4;1.237;0,75\r\n"
    )
    assert compare(clean, saved).equals(compare(clean, clean))


def test_dates_and_remarks_are_passed_over(compare):
    text = "date;well;area;remark\n01.02.2024;10A;3,5;\n02.02.2024;11A;4;2 cells touch\n"
    assert summary(compare(text, text)) == [("gt", "area", 2, 2, 0)]


def test_methods_and_classes_of_a_users_own_table(compare):
    text = "method,image,class,area\nground_truth,a,2,1\nground_truth,a,5,1\nx,a,2,3\ny,a,5,8\n"
    rows = compare(text, text).select("method", "class", "wasserstein").rows()
    assert rows == [("x", 2, 2), ("x", 5, None), ("y", 2, None), ("y", 5, 7)]
    assert "has the classes 2, 5" in compare(text, "image,area\na,1\n", status=2)


def test_files_pair_by_the_variables_of_a_pattern(compare):
    truth, prediction = {"w1.csv": "area\n1\n", "w2.csv": "area\n2\n"}, {"w01.csv": "area\n1\n", "w02.csv": "area\n9\n"}
    assert summary(compare(truth, prediction, filePattern="w{w:d+}.csv")) == [
        ("w1", "area", 1, 1, 0),
        ("w2", "area", 1, 1, 7),
    ]


@pytest.mark.parametrize(
    ("prediction", "message"),
    [
        ("image,area\na,1\na,about 2\na,3\n", "row 2 under the header has 'about 2' in the column 'area'"),
        ("image,area\na,1\n,2\n", "row 2 under the header has no image"),
        ("image,size\na,1\n", "has no numbers for area"),
        ({"a.csv": "area,mean\n1,2\n", "b.csv": "mean\n2\n"}, "b.csv has no numbers for area"),
        ({"a.xlsx": "PK\3\4\0\0"}, "Save the table as CSV UTF-8"),
    ],
)
def test_refusals(compare, prediction, message):
    assert message in compare("image,area\na,1\n", prediction, status=2)


def test_a_table_without_features_is_refused(compare):
    assert "no column of numbers" in compare("label x y area\n1 2 3 4\n", "area\n1\n", status=2)


@pytest.mark.parametrize(
    "name",
    [
        *("label", "Unnamed: 0", "centroid-0", "centroid_weighted-1", "bbox-3", "bbox_min_x", "extrema_top_left_x"),
        *(
            "ROI_label",
            "t_index",
            "phys_x",
            "WEIGHTED_CENTROID_Y",
            "BBOX_YMIN",
            "EXTREMA_P1_X",
            "X",
            "YM",
            "BX",
            "Slice",
        ),
        *(
            "FeretY",
            "XStart",
            "ObjectNumber",
            "Number_Object_Number",
            "Parent_Nuclei",
            "Metadata_Site",
            "Centroid X µm",
        ),
        *(
            "AreaShape_Center_X",
            "AreaShape_BoundingBoxMinimum_Y",
            "Location_MaxIntensity_X_DNA",
            "Nuclei_Location_Center_Z",
        ),
        "Neighbors_FirstClosestObjectNumber_5",
    ],
)
def test_identifiers_and_positions(name):
    assert not describes_objects(name)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "area",
            "area_bbox",
            "bbox_area",
            "BBOX_WIDTH",
            "euler_number",
            "EULER_NUMBER",
            "AreaShape_EulerNumber",
            "Max",
        ),
        *("AreaShape_BoundingBoxArea", "AreaShape_CentralMoment_0_1", "Children_PH3_Count", "Feret", "Width", "IntDen"),
        *("eccentricity", "glcm_id", "GLCM_ID_0", "moments_central-0-2", "Neighbors_NumberOfNeighbors_5", "solidity"),
    ],
)
def test_measurements(name):
    assert describes_objects(name)


def column(path, name, delimiter=","):
    with path.open(newline="") as file:
        return [float(row[name]) for row in csv.DictReader(file, delimiter=delimiter) if row[name]]


@needs_data
@pytest.mark.parametrize(
    ("truth", "prediction", "delimiter", "features"),
    [
        ("cellprofiler4/Cells.csv", "cellprofiler4/Nuclei.csv", ",", 79),
        ("imagej/Results.csv", "imagej/Results.csv", ";", 9),
        (*(f"skimage-regionprops/cdp2bioactives_h15.ome_scene{n}_props.csv" for n in (0, 1)), ",", 6),
    ],
)
def test_real_tables(tmp_path, truth, prediction, delimiter, features):
    table = segassess("histogram", tmp_path, gtDir=TABLES / truth, predDir=TABLES / prediction).table("histogram")
    assert len(table) == features
    for name, *found in table.select("feature", "n_gt", "n_pred", "wasserstein").rows():
        sides = [column(TABLES / path, name, delimiter) for path in (truth, prediction)]
        assert found == pytest.approx([*map(len, sides), stats.wasserstein_distance(*sides)])


@needs_data
@pytest.mark.parametrize(
    ("name", "cause"), [("nyxus", "is damaged"), ("cellprofiler4/Image.csv", "a row for each image")]
)
def test_real_tables_that_are_refused(tmp_path, name, cause):
    assert cause in segassess("histogram", tmp_path, gtDir=TABLES / name, predDir=TABLES / name, status=2).text


def test_parquet_with_numbered_images_and_narrow_types(tmp_path):
    table = pl.DataFrame(
        {"Image": [1, 1, 2], "area": [4, 6, 9], "edge": [True, False, True]},
        {"Image": pl.UInt8, "area": pl.Float32, "edge": pl.Boolean},
    )
    table.write_parquet(tmp_path / "gt.parquet")
    table.with_columns(pl.col("area").cast(pl.Int16) + 1).write_ipc(tmp_path / "unet.feather")
    run = segassess("histogram", tmp_path / "out", gtDir=tmp_path / "gt.parquet", predDir=tmp_path / "unet.feather")
    assert summary(run.table("histogram")) == [("1", "area", 2, 2, 1), ("2", "area", 1, 1, 1)]
