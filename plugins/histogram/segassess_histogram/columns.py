"""Which columns of a table are features to compare."""

import difflib
import fnmatch
import functools
import re
from collections.abc import Sequence

import polars as pl

from segassess_common.errors import raise_all

KEYS = ("method", "image", "class")

IDENTIFIER = re.compile(
    r"""(?ix)
    (roi_|object_|cell_|track_|label_)?(label|id|index) | object | object[ ]id | unnamed:[ ]\d+ | [#] | no[.]?
    | plate | well | row | col(umn)? | field | site | scene | t | time(point)? | channel
    | slice | frame | ch | group | roi | m(in|ax)thr  # ImageJ
    | [tc]_index | phys_\w+  # Nyxus
    | .*(image|object_?|table)number(_.*)? | (\w+_)?(parent|metadata|trackobjects_label)_.* | group_.*  # CellProfiler
    """
)
POSITION = re.compile(
    r"""(?ix)
    (weighted_?)?centroid(\b|_).* | extrema_.* | bbox[-_](?!area|width|height|depth).*  # ours, Nyxus, regionprops
    | b?[xyz] | [xyz]m | feret[xy] | [xy]start | box[.][xyz][.]m(in|ax)  # ImageJ
    | (\w+_)?location_.* | .*boundingboxm(in|ax)imum_[xyz] | (.*[._])?cent(er|re)[._ ]?[xyz]  # CellProfiler
    | boundingbox_\d  # MATLAB
    """
)
EVERYTHING = "all"


@functools.cache
def describes_objects(name: str) -> bool:
    """False for a column that only says which object a row is, or where it lies."""
    return not (IDENTIFIER.fullmatch(name) or POSITION.fullmatch(name))


def numeric_columns(table: pl.DataFrame) -> list[str]:
    """Those of a table with no rows, whose types are unknown, count too."""
    typed = zip(table.columns, table.dtypes, strict=True)
    return [name for name, dtype in typed if (dtype.is_numeric() or dtype == pl.Null) and name not in KEYS]


def chosen(columns: Sequence[str], named: Sequence[str]) -> list[str]:
    """The columns that any of the words `named` stands for."""
    wanted = {column for word in named for column in _matches(columns, word)}
    return [column for column in columns if column in wanted]


def refuse_unknown(columns: Sequence[str], named: Sequence[str], where: str) -> None:
    problems = []
    for word in named:
        if word != EVERYTHING and not _matches(columns, word):
            close = difflib.get_close_matches(word, columns, n=1)
            hint = f"Did you mean {close[0]}?" if close else "Give names of columns, or patterns such as glcm_*."
            problems.append(f"{where} has no numeric column {word!r}, which --features names. {hint}")
    raise_all(problems)


def _matches(columns: Sequence[str], word: str) -> list[str]:
    if word == EVERYTHING:
        return list(filter(describes_objects, columns))
    if word in columns:
        return [word]
    channels = re.compile(rf"{re.escape(word)}(_c\d+)?", re.IGNORECASE)
    if named := list(filter(channels.fullmatch, columns)):
        return named
    # AreaShape_* is not meant to bring in AreaShape_Center_X, but centroid_* can mean nothing else.
    fitting = [column for column in columns if fnmatch.fnmatchcase(column.casefold(), word.casefold())]
    return list(filter(describes_objects, fitting)) or fitting
