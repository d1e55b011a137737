"""The options that several stages share."""

from segassess_common.options.files import FilePattern, ImageOptions, replaced_file_pattern
from segassess_common.options.folders import (
    SEVERAL_ANNOTATORS,
    AnnotatorNames,
    Canvases,
    GroundTruth,
    Intensities,
    MethodNames,
    Output,
    Predictions,
    ResultFolders,
)
from segassess_common.options.masks import MaskOptions, ScanOptions, SmallestObject, Spacing, by_folder
from segassess_common.options.running import Seed, Workers

__all__ = [
    "SEVERAL_ANNOTATORS",
    "AnnotatorNames",
    "Canvases",
    "FilePattern",
    "GroundTruth",
    "ImageOptions",
    "Intensities",
    "MaskOptions",
    "MethodNames",
    "Output",
    "Predictions",
    "ResultFolders",
    "ScanOptions",
    "Seed",
    "SmallestObject",
    "Spacing",
    "Workers",
    "by_folder",
    "replaced_file_pattern",
]
