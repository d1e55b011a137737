"""docs/reference/outputs.md must name every table that a run writes, and every column that is no metric or feature."""

import re

import numpy as np

from segassess_common.metrics import metrics_of
from segassess_common.tables.schema import TABLES
from tests.support import ROOT, random_pair, segassess, write_images

EXPLAINED_ELSEWHERE = ("features", "region_counts")

PAGE = (ROOT / "docs" / "reference" / "outputs.md").read_text(encoding="utf-8")


def test_the_page_names_every_table_and_column(tmp_path):
    truth, prediction = zip(*(np.minimum(random_pair(seed), 2) for seed in range(3)), strict=True)
    gt, first, second = (
        write_images(tmp_path / name, dict(zip("abc", images, strict=True)))
        for name, images in (("gt", truth), ("m1", prediction), ("m2", truth))
    )
    run = segassess("run", tmp_path / "out", gtDir=gt, predDir=[first, second], classes="1,2", workers=1)
    named = set(" ".join(re.findall(r"`([^`]+)`", PAGE)).split())
    tables = {path.stem for path in run.out.glob("*.csv")}
    columns = {column for name in tables - {*EXPLAINED_ELSEWHERE} for column in run.table(name).columns}
    metrics = {name for level in ("pixel", "region", "histogram") for name in metrics_of(level)}
    assert len(tables) > 15
    for name in tables:
        table = run.table(name)
        assert not table.select(key for key in TABLES[name].keys if key in table.columns).is_duplicated().any(), name
    assert (tables | columns) - metrics - named == set()


def test_the_page_gives_the_keys_of_the_schema():
    rows = re.findall(r"^\| (`.+?`) \| `([\w ]+)` \|", PAGE, re.MULTILINE)
    listed = {name: keys.split() for names, keys in rows for name in re.findall(r"\w+", names)}
    assert listed == {name: [key for key in table.keys if key != "stratum"] for name, table in TABLES.items()}
