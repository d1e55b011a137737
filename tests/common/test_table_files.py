"""Our own tables through files and spreadsheets, and users' tables as they are saved."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from segassess_common.errors import InputError
from segassess_common.tables import cells
from segassess_common.tables.files import read_table, write_table
from segassess_common.tables.user_files import read_user_table
from tests.support import DATA, needs_data

NAMES = [
    *(
        "001",
        "1e5",
        "NA",
        "null",
        "true",
        "",
        " a ",
        "1,5",
        "1,234",
        "a;b;c;d;e",
        'say "x"',
        "two\nlines",
        "<script>",
        "é",
        "e\u0301",
    ),
    *("=1+1", "+1", "-x", "@a", "\tx", "'", "'=1+1", "''-1", "it's", None),
]


def round_trip(table, path):
    write_table(table, path)
    return read_table(path)


@pytest.fixture
def file(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.mark.parametrize("suffix", ["csv", "parquet", "arrow"])
def test_our_tables_come_back_exactly(tmp_path, suffix):
    rng = np.random.default_rng(0)
    rows = 10 * len(NAMES)
    floats = rng.normal(size=rows) * 10.0 ** rng.integers(-300, 300, rows)
    floats[:6] = 5e-324, 1.7976931348623157e308, np.inf, -np.inf, 1e22, 1.234
    late = pl.int_range(rows) > rows - 3  # columns that show their type only at the end
    table = pl.DataFrame(
        {"image": NAMES * 10, "=f1": floats, "whole_floats": np.arange(rows, dtype=float)}
    ).with_columns(
        label=pl.lit(2**63 - 1) - pl.int_range(rows),
        gt_label=pl.when(late).then(pl.lit(2**63, pl.UInt64)).otherwise(pl.lit(1, pl.UInt64)),
        pred_label=pl.lit(None, pl.Int64),
        late_int=pl.when(late).then(2**53 + 1),
        late_float=pl.when(late).then(2.0),
        late_text=pl.when(late).then(pl.lit("-b")),
        late_flag=pl.when(late).then(True),
        separated=pl.lit(None, pl.Boolean),
        undefined=pl.lit(None, pl.Float64),
        note=pl.lit(None, pl.String),
    )
    assert_frame_equal(round_trip(table, tmp_path / f"t.{suffix}"), table, check_exact=True)


@pytest.mark.parametrize("name", NAMES)
def test_any_name_alone_comes_back(tmp_path, name):
    table = pl.DataFrame({"method": pl.Series([name] * 3, dtype=pl.String), "f1": [1.234, None, None], "n": [1, 2, 3]})
    assert_frame_equal(round_trip(table, tmp_path / "t.csv"), table)


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_a_spreadsheet_is_given_no_formula(tmp_path, dtype):
    write_table(
        pl.DataFrame({"@image": pl.Series(["=1+1", "-x", "a=b"], dtype=dtype), "n": [-1, 2, 3]}), tmp_path / "t.csv"
    )
    assert (tmp_path / "t.csv").read_text("utf-8") == "'@image,n\n'=1+1,-1\n'-x,2\na=b,3\n"


def test_a_table_without_rows_stacks_with_any_other(tmp_path):
    table = pl.DataFrame({"image": ["a"], "label": [2**60 + 1], "split": [True], "iou": [0.5]})
    assert_frame_equal(pl.concat([round_trip(table.clear(), tmp_path / "t.csv"), table], how="vertical_relaxed"), table)


def test_our_table_saved_again_by_a_spreadsheet(file):
    saved = "\ufeffmethod;class;f1;split\r\n001;1,00;0,5;TRUE\r\n'=x;2,00;1;FALSE\r\n;;;\r\n"
    expected = pl.DataFrame({"method": ["001", "=x"], "class": [1, 2], "f1": [0.5, 1], "split": [True, False]})
    assert_frame_equal(read_table(file(saved)), expected)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("image,label\na,9.22E+18\n", "lost its exact whole numbers"),
        ("image;f1\na;0,5\nb;01. Mai\nc;0,25\n", "row 2 under the header has '01. Mai'"),
        ("image;f1\na;0,5\nb;0.75\nc;0,25\n", "row 2 under the header has '0.75'"),
        ("image;f1\na;0,5\nb;n. d.\nc;0,25\n", "row 2 under the header has 'n. d.'"),
        ("image;split\na;WAHR\n", "true and false"),
    ],
)
def test_our_table_spoilt_by_a_spreadsheet(file, saved, message):
    with pytest.raises(InputError, match=message):
        read_table(file(saved))


CLEAN = "image,area,mean\n001,1200,-0.5\ncafé 2,30,1234.25\n"
EXPECTED = pl.DataFrame({"image": ["001", "café 2"], "area": [1200, 30], "mean": [-0.5, 1234.25]})
SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows": CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": 'image,area,mean\n001,1200,"-0,5"\ncafé 2,30,"1234,25"\n',
    "thousands commas": 'image,area,mean\n001,"1,200",-0.5\ncafé 2,30,"1,234.25"\n',
    "thousands points": "image;area;mean\n001;1.200;-0,5\ncafé 2;30;1.234,25\n",
    "thousands spaces": "image;area;mean\n001;1\u202f200;-0,5\ncafé 2;30;1\xa0234,25\n",
    "percentages and a real minus": "image,area,mean\n001,1200,−50%\ncafé 2,30,123425%\n",
    "all quoted": '"image","area","mean"\n"001","1200","-0.5"\n"café 2","30","1234.25"\n',
    "spaces": CLEAN.replace(",", " , "),
    "title": "Plate 3; day 2, morning\n\n" + CLEAN,
    "padded details": 'Plate 3,,\n"Saved\nby",Ann,\n,,\n' + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "rows end in a separator": CLEAN.replace("5\n", "5,\n"),
    "letter case": CLEAN.replace("image", "IMAGE"),
    "accents apart": CLEAN.replace("é", "e\u0301"),
}


@pytest.mark.parametrize("kind", SAVED)
def test_a_users_table_reads_the_same_however_it_was_saved(file, kind, monkeypatch):
    monkeypatch.setattr(cells, "CELLS_AT_ONCE", 4)
    assert_frame_equal(read_user_table(file(SAVED[kind], "a [1].CSV"), ["image"]), EXPECTED, check_exact=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\n1,5\n12\n", [1.5, 12]),
        ("a,b\n1,x\nNA,x\n#DIV/0!,x\n-nan(ind),x\n2,x\n", [1, None, None, None, 2]),
        ("a,b\nNA,1\nEU,1\n", ["NA", "EU"]),
        ("a,b\n1,x\nabout 2,x\n", ["1", "about 2"]),
        ("a,b\n1.234,x\n", [1.234]),
        ("a;b\n1,234;x\n", [1.234]),
        ("a;b\n1.234;998\n2.500;1046\n", [1.234, 2.5]),
        ("a;b\n1.234;0.5\n", [1.234]),
        ("a;b\n1.234;0,5\n", [1234]),
        ("a,b\n1,u;v\n2,w;x\n", [1, 2]),
        (",a\n0,7\n1,8\n", [7, 8]),
        ("a,b\n" + "1,1\n" * 40 + "0.5,1\n", [1] * 40 + [0.5]),
        ("a,b\n1\n2,3\n4,\n", [1, 2, 4]),
    ],
)
def test_what_a_column_is_read_as(file, text, expected):
    assert read_user_table(file(text))["a"].to_list() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (",,\n\n", "is empty"),
        ("1,2\n3,4\n", "holds no column names"),
        ("Nuclei,Nuclei\narea,mean\n1,2\n", "names 2 columns 'Nuclei'"),
        ("a;year\n987;2024\n1.234;2024\n", "line 3: 1.234 may have three decimals"),
        ("a\tb\n1,234\t5\n", "line 2: 1,234 may have three decimals"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "more cells than its header"),
        ("a,b,c\n1,2,3\n4,5", "ends in the middle of a row"),
        ("area µm,b\n1,2\n".encode("cp1252"), "not UTF-8"),
        (("a,b\n" + "1,x\n" * 30000 + "1,µ\n").encode("cp1252"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("a,b\n1,2\n".encode("utf-16-le"), "not UTF-8"),
        (b"a" * (1 << 24), "not a table"),
    ],
    ids=lambda value: str(value[:24]),
)
def test_refusals_name_the_file_and_the_cause(file, content, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read_user_table(file(content))


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n", "\r\r\n"])
@pytest.mark.parametrize("title", ["", "Day 3\n\n", '"Day\r3",\n'])
def test_no_row_is_lost_below_a_title(tmp_path, title, line_end):
    path = tmp_path / "table.csv"
    path.write_text(f"{title}image,area\na,1.5\nb,2\nc,3\n".replace("\n", line_end), newline="")
    assert read_user_table(path).rows() == [("a", 1.5), ("b", 2), ("c", 3)]


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n", "\r\r\n"])
def test_a_line_may_end_in_a_quoted_cell(tmp_path, line_end):
    path = tmp_path / "table.csv"
    path.write_text('"image","site"\n"a","Oslo, west"\n"b","Lund"\n'.replace("\n", line_end), newline="")
    assert read_user_table(path).rows() == [("a", "Oslo, west"), ("b", "Lund")]


def test_files_that_are_not_text_tables(file, tmp_path):
    for path, message in (
        (file(b"PK\3\4\xff", "a.xlsx"), "is a workbook"),
        (file(CLEAN, "a.parquet"), "is damaged"),
        (file(CLEAN, "a.arrow"), "is damaged"),
        (tmp_path / "absent.csv", "No such file"),
    ):
        with pytest.raises(InputError, match=message):
            read_user_table(path)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "arrow"])
def test_cut_and_flipped_files_give_a_table_or_an_input_error(tmp_path, file, suffix):
    write_table(EXPECTED, tmp_path / f"whole.{suffix}")
    whole, rng, refused = (tmp_path / f"whole.{suffix}").read_bytes(), np.random.default_rng(0), 0
    for attempt in range(120):
        spoilt, at = bytearray(whole), rng.integers(len(whole))
        spoilt[at] ^= 1 << int(rng.integers(8))
        try:
            read_user_table(file(bytes(spoilt if attempt % 3 else whole[:at]), f"t.{suffix}"), ["image"])
        except InputError:
            refused += 1
    assert 0 < refused < 120


@needs_data
@pytest.mark.parametrize(
    ("name", "separator"),
    [
        *((f"cellprofiler4/{name}.csv", ",") for name in ("Cells", "Nuclei", "Image")),
        *((f"skimage-regionprops/cdp2bioactives_h15.ome_scene{n}_props.csv", ",") for n in (0, 1)),
        ("imagej/Results.csv", ";"),
    ],
)
def test_real_tables_read_as_pandas_reads_them(name, separator):
    expected = pytest.importorskip("pandas").read_csv(DATA / "tables" / name, sep=separator)
    found = read_user_table(DATA / "tables" / name)
    assert found.columns[1:] == list(expected.columns[1:])
    for ours, theirs in zip(found, expected.columns, strict=True):
        if ours.dtype.is_numeric():
            np.testing.assert_allclose(ours.to_numpy(), expected[theirs].to_numpy(), rtol=1e-12)
        else:
            assert ours.to_list() == expected[theirs].to_list()


@pytest.mark.parametrize("suffix", ["csv", "parquet", "arrow"])
@pytest.mark.parametrize("unread", [["tp"], ["f1", "absent"], ["tp", "f1"]])
def test_columns_can_be_left_unread(tmp_path, suffix, unread):
    table = pl.DataFrame({"image": ["001", "=2"], "tp": [1, 2], "iou": [0.5, None], "f1": [0.25, None]})
    write_table(table, tmp_path / f"t.{suffix}")
    assert_frame_equal(read_table(tmp_path / f"t.{suffix}", unread), table.drop(unread, strict=False))


def test_a_long_row_is_refused_and_a_quoted_comma_read_though_columns_are_left_unread(tmp_path):
    rows = "image,tp,iou,f1\n" + "a,1,0.5,0.75\n" * 200
    (tmp_path / "t.csv").write_text(rows + '"b,c",1,0.5,0.25\n')
    assert read_table(tmp_path / "t.csv", ["tp"]).row(-1) == ("b,c", 0.5, 0.25)
    (tmp_path / "t.csv").write_text(rows + "b,1,0,5,0.25\n")
    with pytest.raises(InputError, match="more cells than its header"):
        read_table(tmp_path / "t.csv", ["tp"])


def test_a_cut_file_is_noticed_though_its_last_column_is_left_unread(tmp_path):
    (tmp_path / "t.csv").write_text("image,iou,f1\na,0.5,0.75\nb,0.2")
    with pytest.raises(InputError, match="ends in the middle of a row"):
        read_table(tmp_path / "t.csv", ["f1"])
