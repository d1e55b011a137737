"""The keywords of the array functions are the declared options, with their defaults."""

import dataclasses
import inspect

import pytest

import segassess

FOR_FILES = {
    "class_pattern",
    "distance_unit",  # arrays state none, so `spacing` is in any
    "max_detections",
    "file_pattern",
    "gt_pattern",
    "pred_pattern",
    "int_pattern",
    "ignore_dir",
    "region_dir",
    "gt_coverage",
    "on_error",
    "shard",
}
# The options of each function's stage that it has no use for.
UNUSED = {
    "pixel_metrics": {"channel", "min_area", "drop_border"},
    "region_metrics": {"channel"},
    "measure": {"physical_units"},
    "threshold": {"threshold", "mask_channel"},
    "cleanup": {"channel"},
    "staple": {"channel"},
    "fuse": {"channel", "input_classes", "classes"},
    "parseg": set(),
}
ARRAYS = {"gt", "pred", "ignore", "labels", "intensity", "image", "background", "mask", "masks"}


@pytest.mark.parametrize("name", UNUSED)
def test_keywords_are_the_options_with_their_defaults(name):
    function = getattr(segassess, name)
    options = vars(inspect.getmodule(function))["MaskOptions" if name in ("staple", "fuse") else "Options"]
    parameters = inspect.signature(function).parameters
    defaults = {keyword: parameters[keyword].default for keyword in parameters.keys() - ARRAYS}
    assert defaults.keys() == {field.name for field in dataclasses.fields(options)} - FOR_FILES - UNUSED[name]
    defaults.pop("algorithm", None)  # the command tries all, and the function one
    assert options(**defaults) == options()
    assert [keyword for keyword in parameters if keyword not in function.__doc__] == []
