import pytest

from segassess_common.collection.methods import name_methods
from segassess_common.collection.pairing import pair_names
from segassess_common.collection.patterns import match_pattern
from segassess_common.errors import InputError


@pytest.mark.parametrize(
    ("ours", "theirs", "rule"),
    [
        ("{}", "{}", "equal names"),
        ("{}", "{}_masks", "_masks"),
        ("{}_test_masks", "{}_test_img_cp_masks", "_img_cp_masks"),
        ("{} gt", "{}-Simple Segmentation", "-Simple Segmentation"),
        ("{}_c0_gt", "{}_c0", "_gt"),
        ("{}", "{}.tif_labels", ".tif_labels"),
        ("mask_{}", "{}", "role word"),
        ("man_seg{}", "mask{}", "role word"),
        ("{}", "Mask of {}", "role word"),
        ("man_seg{}", "t{}", "role word"),
        ("GT_{}", "img_{}_cp_masks", "_cp_masks and a leading role word"),
    ],
)
def test_rules(ours, theirs, rule):
    numbers = ["001", "010", "011", "100"]
    offered = [theirs.format(number) for number in ["999", *numbers[::-1]]]
    pairing = pair_names([ours.format(number) for number in numbers], offered, "there")
    assert pairing.partners == {ours.format(number): theirs.format(number) for number in numbers}
    assert rule in pairing.rule


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["a", "b"], ["c", "d"]),
        (["a1", "a2"], ["b1", "b2"]),
        (["control_1", "control_2"], ["treated_1", "treated_2"]),
        (["cell1", "cell2"], ["cell10", "cell20"]),
        (["masked_a", "masked_b"], ["ed_a", "ed_b"]),
    ],
)
def test_never_by_order_or_by_part_of_a_word(ours, theirs):
    assert pair_names(ours, theirs, "there").partners == {}


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        (["a_t0", "b_t0"], ["a_t1", "b_t1"], "different time points"),
        (["a_c1_gt", "b_c1_gt"], ["a_c2_masks", "b_c2_masks"], "different time points"),
        (["img_1"], ["img_2"], "different time points"),
        (["plate_A01"], ["plate_B01"], "wells"),
        (["x", "y"], ["x", "y", "x_cp_masks", "y_cp_masks"], "two files for one image: x and x_cp_masks"),
        (["img_1"], ["img_1", "mask_1"], "two files for one image: img_1 and mask_1"),
        (["x", "y"], ["x_cp_masks", "x_flows", "y_cp_masks", "y_flows"], "x_cp_masks and x_flows"),
    ],
)
def test_doubt_asks_for_a_pattern(ours, theirs, cause):
    with pytest.raises(InputError, match=f"{cause}.*--filePattern"):
        pair_names(ours, theirs, "there")


def test_numbered_names_are_images_of_their_own():
    assert pair_names(["a", "c"], ["a", "a_2", "b"], "there").partners == {"a": "a"}


def test_variables_pair_what_names_cannot():
    ours = {f"r{row}_t0": {"row": row, "time": 0} for row in (1, 2)}
    theirs = {f"unet_00{row}": {"row": row} for row in (2, 3, 1)}
    pairing = pair_names(list(ours), list(theirs), "there", (ours, theirs))
    assert pairing == ({"r1_t0": "unet_001", "r2_t0": "unet_002"}, "the variables row")


@pytest.mark.parametrize(
    ("pattern", "name", "expected"),
    [
        ("img_{well:c+}_{field:d+}.tif", "img_AB_007.tif", {"well": "AB", "field": 7}),
        ("img_{field:dd}.tif", "img_007.tif", None),
        ("img_{field:d+}.tif", "img_7.TIF", {"field": 7}),
        ("img_{field:d+}.tif", "IMG_7.tif", None),
        ("img_{field:d+}.tif", "img_7.tiff", None),
        ("{id:d+}.tif", "20240131120000.tif", {"id": 20240131120000}),
        ("dose{dose:f+}_.*", "dose0.5_a.png", {"dose": 0.5}),
        (r"(?P<well>[A-H]\d+)_\w*.tif", "B07_x.tif", {"well": "B07"}),
        ("*_{field:d+}.tif", "any_thing_3.tif", {"field": 3}),
        ("?_{field:d+}.tif", "a_3.tif", {"field": 3}),
        ("*.tif", "a b.c.TIF", {}),
        ("*.tif", "a.png", None),
        ("*.*", "a.png", {}),
        ("img_*.tif", "img_12.tif", {}),
        ("img_??.tif", "img_12.tif", {}),
        ("img_??.tif", "img_1.tif", None),
        ("[ab]_*.tif", "b_1.tif", {}),
        ("* (1).tif", "a (1).tif", {}),
        ("a (1).tif", "a (1).tif", {}),
        (r".*_mask\.(png|tif)", "a_mask.png", {}),
        (r"\d{3}.tif", "123.tif", {}),
        ("ce\u0301l*", "c\u00e9lula.tif", {}),
    ],
)
def test_patterns(pattern, name, expected):
    assert match_pattern(pattern, name) == expected


@pytest.mark.parametrize("pattern", ["(a|b)_{x:d+}.tif", r"\\(a){x:d}", "[a.tif", "{x:d+}_{x:d+}.tif", "a{x:d+}[.tif"])
def test_a_broken_pattern_says_so(pattern):
    with pytest.raises(InputError, match="not valid"):
        match_pattern(pattern, "a.tif")


def test_methods_are_named_by_as_many_folders_as_it_takes(tmp_path):
    folders = [tmp_path / name for name in ("unet/masks", "cellpose/masks", "otsu/../sauvola", "one.ome.tif")]
    assert list(name_methods(folders)) == ["unet/masks", "cellpose/masks", "sauvola", "one"]
    for given, names in ((folders, ["a"]), (folders[:2], ["a", "a"]), (folders[:1], [" "]), (folders[:1] * 2, [])):
        with pytest.raises(InputError, match="--method"):
            name_methods(given, names)


def test_a_stack_beside_a_file_for_each_time_point_is_explained():
    with pytest.raises(InputError, match="a file for each time point of film"):
        pair_names(["film"], ["film_t0", "film_t1"], "cleaned")


def test_a_folder_named_in_the_finder_gives_the_method_as_one_types_it(tmp_path):
    assert list(name_methods([tmp_path / "mode\u0300le"])) == ["mod\u00e8le"]
