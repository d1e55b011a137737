"""Each image's group and stratum, from time series, file-pattern variables and a table of metadata."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath

import polars as pl

from segassess_common.collection.patterns import Variables
from segassess_common.collection.regions import whole_series
from segassess_common.collection.shortening import unrepeated
from segassess_common.errors import InputError, first_few, raise_all
from segassess_common.images.formats import split_extension
from segassess_common.tables.scores import OVERALL
from segassess_common.tables.user_files import one_table, read_user_table
from segassess_compare.options import Options
from segassess_compare.spelling import Names, folded, in_one_spelling

Columns = dict[str, list[str | None]]


# The end of a frame's name, or a part of it: cells_t07, cells_t07_c1, t007, cells_frame7, man_seg_007_012.
FRAME_NUMBER = re.compile(
    r"(.*)(?:[_-]t|^t(?=\d{3})|(?<![A-Za-z])[Ff]rame[_-]?|man_seg(?:_\d+_)?)\d+(?![A-Za-z\d])(.*)"
)


def image_groups(
    images: Sequence[str],
    options: Options,
    variables: Mapping[str, Variables],
    series: Mapping[str, str] | None = None,
    wholes: Mapping[str, str] | None = None,
) -> pl.DataFrame:
    """The columns `image`, `group` and `stratum`, null where there is none. By default a time series is a group.

    `wholes` names the image of each region.
    """
    series = _series_by_name(images) | dict(series or {})
    facts: Columns = {"image": [*images], "series": [series.get(image, image) for image in images]}
    if wholes:
        facts = {
            "image": [wholes.get(image, image) for image in images],
            "series": [whole_series(series[image]) if image in series else wholes.get(image) for image in images],
        }
    pattern_facts = _variable_columns(images, variables)
    facts |= pattern_facts
    asked = [*options.group_by, *options.stratify_by]
    if options.metadata:
        table = one_table(options.metadata, "metadata")
        facts |= _metadata_of_regions(table, asked, images, pattern_facts, wholes or {})
    headers = Names(facts)
    facts |= {name: facts[header] for name in asked if (header := headers.meant_by(name))}
    raise_all([problem for name in asked if (problem := _problem(name, facts, images))])
    labels = {
        column: ["/".join(str(facts[name][row]) for name in names) or None for row in range(len(images))]
        for column, names in (("group", options.group_by), ("stratum", options.stratify_by))
    }
    if not options.group_by:
        labels["group"] = [series.get(image) for image in images]
    if OVERALL in labels["stratum"]:
        raise InputError(f"No stratum may be called {OVERALL}, which marks the overall results. Rename it.")
    return pl.DataFrame({"image": images, **labels}, dict.fromkeys(("image", *labels), pl.String))


def _series_by_name(images: Sequence[str]) -> dict[str, str]:
    """The series of each image whose name differs from another's only in the number of a frame."""
    frames = defaultdict(list)
    for image in images:
        if found := FRAME_NUMBER.fullmatch(image):
            frames[(found[1] + found[2]).strip("_-") or "series"].append(image)
    return {image: name for name, members in frames.items() if len(members) > 1 for image in members}


def _variable_columns(images: Sequence[str], variables: Mapping[str, Variables]) -> Columns:
    found = [variables.get(image, {}) for image in images]
    names = {name for own in found for name in own}
    return {name: in_one_spelling([str(own[name]) if name in own else None for own in found]) for name in names}


def _problem(name: str, facts: Columns, images: Sequence[str]) -> str | None:
    if name not in facts:
        way_out = f"Choose among {first_few(sorted(facts), 20)}, or give one of those two options."
        return f"{name} is neither a --filePattern variable nor a column of --metadata. {way_out}"
    if missing := [image for image, value in zip(images, facts[name], strict=True) if value is None]:
        return (
            f"{name} has no value for the images {first_few(missing)}. Complete the --metadata, or check --filePattern."
        )
    return None


def _metadata_of_regions(
    path: Path, asked: Sequence[str], images: Sequence[str], variables: Columns, wholes: Mapping[str, str]
) -> Columns:
    """What the table does not say of a region, it may say of its image."""
    if not wholes:
        return _metadata_columns(path, asked, images, variables)
    both = [*(wholes.get(image, image) for image in images), *images]
    columns = _metadata_columns(path, asked, both, {name: values * 2 for name, values in variables.items()})
    return {
        name: [own or whole for whole, own in zip(values, values[len(images) :], strict=False)]
        for name, values in columns.items()
        if folded(name) != "image"
    }


def _metadata_columns(path: Path, asked: Sequence[str], images: Sequence[str], variables: Columns) -> Columns:
    """Every column of the table, with a value for each image. Only the `asked` ones must be free of conflicts."""
    table = read_user_table(path, text_columns=read_user_table(path).columns)  # patient 01 is not patient 1
    cells: Columns = {column.name: column.to_list() for column in table if column.dtype == pl.String}
    # A header stands for the variable or the option's value that is typed alike.
    headers = Names(cells)
    renamed = {headers.meant_by(name): name for name in (*asked, *variables)}
    cells = {renamed.get(header, header): column for header, column in cells.items()}
    row_keys, image_keys = _join_keys(path, cells, images, variables)
    facts: Columns = {}
    for name, typed in cells.items():
        column = typed if folded(name) == "image" else in_one_spelling(typed)
        values = defaultdict(set)
        for key, cell in zip(row_keys, column, strict=True):
            if cell is not None:
                values[key].add(cell)
        for image, key in zip(images, image_keys, strict=True):
            if len(values[key]) > 1 and folded(name) in map(folded, asked):
                raise InputError(
                    f"{path} gives {image} several values of {name}: {first_few(sorted(values[key]))}. Keep one."
                )
        facts[name] = [min(values[key], default=None) for key in image_keys]
    return facts


def _join_keys(path: Path, cells: Columns, images: Sequence[str], variables: Columns) -> tuple[Sequence, Sequence]:
    """A key for each row and for each image: the image's name, or the variables that the table also has."""
    known = set(images)
    by_name = unrepeated(images) | {image: image for image in images}
    spellings = Names(by_name)
    meant = {
        cell: _image_name(cell or "", spellings) for cell in {cell for column in cells.values() for cell in column}
    }
    names = {name: [by_name.get(meant[cell], meant[cell]) for cell in column] for name, column in cells.items()}
    names |= {name: _with_leading_zeros(names[name], known) for name in names if folded(name) == "image"}
    naming = [name for name in names if known.intersection(names[name])]
    # The numbers of patients or rows can look like the names of images, so headers decide first.
    if titled := [name for name in naming if folded(name) == "image"]:
        return names[titled[0]], images
    if shared := [name for name in cells if name in variables]:
        return _variable_keys(cells, shared), _variable_keys(variables, shared)
    if len({tuple(names[name]) for name in naming}) == 1:
        return names[naming[0]], images
    if naming:
        raise InputError(f"The images' names could be in the columns {first_few(naming)} of {path}. Call one `image`.")
    raise InputError(
        f"{path} has no column with the images' names ({first_few(images, 2)}), and none that is named after a "
        "--filePattern variable. Add a column `image`."
    )


def _with_leading_zeros(names: list[str], known: set[str]) -> list[str]:
    """A spreadsheet saves the name 007 as 7. Restore it where only one image can be meant."""
    padded = defaultdict(list)
    for image in filter(str.isdecimal, known):
        padded[image.lstrip("0") or "0"].append(image)
    return [padded[name][0] if len(padded[name]) == 1 else name for name in names]


def _variable_keys(columns: Columns, names: Sequence[str]) -> list[tuple]:
    # A pattern reads 007 as the number 7, and a table may have either.
    keys = (
        [int(cell) if cell and cell.isdecimal() else cell and folded(cell) for cell in columns[name]] for name in names
    )
    return list(zip(*keys, strict=True))


def _image_name(cell: str, images: Names) -> str:
    """The image that a cell names, with or without folders and extension. Else the file's own name."""
    *folders, file = PureWindowsPath(cell).parts or [""]
    stem = split_extension(file)[0]
    spellings = (cell, *("_".join((*folders[start:], stem)) for start in range(len(folders) + 1)))
    return next(filter(None, map(images.meant_by, spellings)), stem)
