import errno
import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path

import polars as pl
import pytest

from segassess_common.errors import InputError
from segassess_common.output import output_folder
from segassess_common.output.records import checksum, write_record
from tests.common.reading import LABELS, printed, python
from tests.support import link, segassess, write_images

FIRST = {"a.csv": "1", "same.csv": "same", "gone.csv": "1", "masks/old/x.ome.tif": "1"}
SECOND = {"a.csv": "2", "same.csv": "same", "new.csv": "2", "masks/new/x.ome.tif": "2"}

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals, limits and devices")
needs_windows = pytest.mark.skipif(sys.platform != "win32", reason="elsewhere an open file can be moved")


def publish(folder, files, stage="region", **options):
    with output_folder(folder, stage, **options) as output:
        for name, text in files.items():
            output.path(name).write_text(text)


def contents(folder):
    """Every file's text, and every empty folder. Hidden ones too."""
    paths = (path for path in folder.rglob("*") if path.is_file() or not any(path.iterdir()))
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_text() for path in paths}


def results(folder):
    return {name: text for name, text in contents(folder).items() if not name.endswith(".json")}


@pytest.fixture
def out(tmp_path):
    """A folder with an earlier result and a file of the user's."""
    publish(tmp_path / "out", FIRST)
    (tmp_path / "out" / "notes.txt").write_text("mine")
    return tmp_path / "out"


def test_the_record(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with output_folder("new/out/", "region", "parquet") as output:
        output.write_tables({"region": pl.DataFrame({"tp": [1]})})
        output.record["options"] = {"gtDir": Path("gt")}
        assert not list(Path("new/out").glob("[!.]*"))
    record = json.loads(Path("new/out/region.json").read_text())
    assert (record["stage"], record["options"], record["files"]) == ("region", {"gtDir": "gt"}, ["region.parquet"])
    assert sorted(os.listdir("new/out")) == ["region.json", "region.parquet"]  # noqa: PTH208


def test_a_second_run_replaces_the_first_also_in_a_copy_of_the_folder(out, tmp_path):
    (out / "masks" / "mine.tif").write_text("mine")
    for folder in (shutil.copytree(out, tmp_path / "copy", copy_function=shutil.copy), out):
        publish(folder, SECOND)
        assert results(folder) == SECOND | {"notes.txt": "mine", "masks/mine.tif": "mine"}


def test_a_command_in_another_table_format(tmp_path):
    masks = write_images(tmp_path / "gt", {"a": LABELS})
    segassess("pixel", masks, gtDir=masks, predDir=masks, inputClasses=3)
    segassess("pixel", masks, gtDir=masks, predDir=masks, tableFormat="arrow")
    assert {path.name for path in masks.iterdir()} == {"a.tif", "pixel.json", "pixel.arrow", "pixel_total.arrow"}


def edit_record(out):
    (out / "region.json").write_text((out / "region.json").read_text().replace("{", '{"note": 1,', 1))


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda out: (out / "new.csv").write_text("mine"), "new.csv is not a file as segassess wrote it"),
        (lambda out: (out / "new.csv").mkdir(), "new.csv is not a file"),
        (lambda out: link(out / "new.csv", "notes.txt"), "new.csv is not a file"),
        (lambda out: (out / "a.csv").write_text("7"), "a.csv was changed"),
        (lambda out: (out / "region.json").write_text("[1]"), "region.json is not a file"),
        (edit_record, "region.json is not a file"),
        (lambda out: (out / "masks" / "new").write_text("mine"), "where a folder is needed"),
    ],
)
def test_a_users_file_is_never_overwritten(out, prepare, cause):
    prepare(out)
    before = contents(out)
    with (
        pytest.raises(InputError, match=cause),
        output_folder(out, "region", writes=["a", "new", "masks/new/x.ome.tif"]),
    ):
        pytest.fail("the refusal must come before the work")
    with pytest.raises(InputError, match=cause):
        publish(out, SECOND)
    assert contents(out) == before


def test_an_edited_file_of_the_first_run_is_kept(out, caplog):
    (out / "gone.csv").write_text("edited")
    publish(out, SECOND)
    assert results(out) == SECOND | {"notes.txt": "mine", "gone.csv": "edited"}
    assert "gone.csv" in caplog.text


def test_inputs_are_neither_overwritten_nor_cleared_away(out):
    with pytest.raises(InputError, match="among the inputs"):
        publish(out, {"masks/old/x.ome.tif": "2"}, "cleanup", inputs=[out / "masks"])
    with pytest.raises(InputError, match="among the inputs"):
        publish(out, SECOND, inputs=[out / "a.csv"])
    publish(out, SECOND, inputs=[out / "masks" / "old", out])
    assert results(out) == SECOND | {"notes.txt": "mine", "masks/old/x.ome.tif": "1"}


def test_a_record_cannot_reach_outside_its_folder(tmp_path):
    (victim := tmp_path / "thesis.txt").write_text("mine")
    (out := tmp_path / "out").mkdir()
    write_record(out / "region.json", {"stage": "region"}, {"../thesis.txt": checksum(victim)})
    with pytest.raises(InputError):
        publish(out, SECOND)
    assert victim.exists()


def test_stages_share_a_folder(out, caplog):
    publish(out, {"pixel.csv": "p"}, "pixel")
    publish(out, SECOND)
    assert results(out) == SECOND | {"notes.txt": "mine", "pixel.csv": "p"}
    assert not caplog.text


def test_a_stage_takes_over_its_tables_from_run_and_run_takes_them_back(tmp_path, caplog):
    publish(tmp_path, {"region.csv": "1", "ranking.csv": "1", "report.html": "1"}, "run")
    publish(tmp_path, {"ranking.parquet": "2", "strata.parquet": "2"}, "compare")
    assert results(tmp_path) == {"region.csv": "1", "ranking.parquet": "2", "strata.parquet": "2"}
    assert json.loads((tmp_path / "run.json").read_text())["files"] == ["region.csv"]
    assert "stay as they were: region.csv." in caplog.text
    publish(tmp_path, {"region.csv": "3", "ranking.csv": "3"}, "run")
    assert set(contents(tmp_path)) == {"region.csv", "ranking.csv", "run.json"}


def test_run_leaves_the_masks_of_a_stage_that_it_repeats(out):
    publish(out, {"a.csv": "3"}, "run")
    assert results(out) == {"a.csv": "3", "notes.txt": "mine", "masks/old/x.ome.tif": "1"}


def test_a_rerun_points_out_what_was_derived_from_the_first(out, caplog):
    for stage, table in (("compare", "ranking"), ("selection", "selection"), ("compare", "ranking")):
        with output_folder(out, stage) as output:
            output.record["options"] = {"results": [out]}
            output.path(f"{table}.csv").write_text("1")
    assert not caplog.text
    publish(out, SECOND)
    assert "out of date: ranking.csv" in caplog.text


def test_replacing_only_a_page_leaves_nothing_out_of_date(tmp_path, caplog):
    publish(tmp_path, {"region.csv": "1", "report.html": "1"}, "run")
    for stage, name in (("compare", "ranking.csv"), ("report", "report.html")):
        with output_folder(tmp_path, stage) as output:
            output.record["options"] = {"results": [tmp_path]}
            output.path(name).write_text("2")
    assert "out of date" not in caplog.text


def test_masks_in_a_folder_of_their_own(tmp_path):
    for name in ("first.ome.tif", "second.ome.tif"):
        with output_folder(tmp_path / "out", "consensus") as output:
            publish(tmp_path / "masks", {name: "m"}, "consensus")
            output.path("consensus.csv").write_text("t")
    assert results(tmp_path) == {"out/consensus.csv": "t", "masks/second.ome.tif": "m"}


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "full")], ids=repr)
def test_a_failure_at_any_of_the_final_moves_changes_nothing(out, monkeypatch, failure):
    before, replace = contents(out), Path.replace
    moves = len(FIRST) + len(SECOND) + 3  # with two records and the journal

    def failing(source, target):
        if source != target and next(countdown) == 0:
            raise failure
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    for move in range(moves):
        countdown = iter(range(move, -99, -1))
        with pytest.raises((KeyboardInterrupt, InputError)):
            publish(out, SECOND)
        assert contents(out) == before
    countdown = iter(range(moves, -99, -1))
    publish(out, SECOND)


KILLED_WHILE_MOVING = """
    import json, os, signal, sys
    from pathlib import Path
    from segassess_common.output import output_folder

    replace, files = Path.replace, json.loads(sys.argv[1])
    for moves, folder in enumerate(sys.argv[2:]):
        if os.fork() == 0:
            countdown = iter(range(moves, -1, -1))
            Path.replace = lambda *paths: replace(*paths) if next(countdown) else os.kill(os.getpid(), signal.SIGKILL)
            with output_folder(folder, "region") as output:
                for name, text in files.items():
                    output.path(name).write_text(text)
            os._exit(0)
        print(os.wait()[1])
"""


@needs_linux
def test_a_kill_at_any_of_the_final_moves_is_undone_by_the_next_run(out, tmp_path):
    copies = [shutil.copytree(out, tmp_path / str(move)) for move in range(len(FIRST) + len(SECOND) + 3)]
    assert printed(KILLED_WHILE_MOVING, json.dumps(SECOND), *copies).split() == ["9"] * len(copies)
    (edited := copies.pop()).joinpath("new.csv").write_text("edited since")
    publish(edited, {}, "pixel")
    assert results(edited) == results(out) | {"new.csv": "edited since"}
    for folder in copies:
        visible = {name: text for name, text in contents(folder).items() if not name.startswith(".")}
        assert not {"1", "2"} <= set(visible.values())
        assert "region.json" not in visible or visible == contents(out)
        publish(folder, {}, "pixel")
        (folder / "pixel.json").unlink()
        assert contents(folder) == contents(out)


AT_WORK = """
    import sys
    from segassess_common.output import output_folder

    with output_folder(sys.argv[1], sys.argv[2]) as output:
        output.path(sys.argv[2] + ".csv").write_text("theirs")
        print("at work", flush=True)
        input()
"""


def at_work(folder, stage):
    process = python(AT_WORK, folder, stage)
    assert process.stdout.readline() == "at work\n"
    return process


@needs_linux
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_run_that_is_stopped_leaves_the_earlier_result(out, stop):
    before = contents(out)
    with at_work(out, "region") as process:
        process.send_signal(getattr(signal, stop))
        process.wait()
    assert {name: text for name, text in contents(out).items() if stop == "SIGINT" or name[0] != "."} == before
    publish(out, SECOND)
    assert results(out) == SECOND | {"notes.txt": "mine"}


def test_two_runs_at_once(tmp_path):
    with at_work(tmp_path, "region") as process:
        with pytest.raises(InputError, match="Another `segassess region` is writing"):
            publish(tmp_path, FIRST)
        publish(tmp_path, {"pixel.csv": "ours"}, "pixel")
        process.communicate("\n")
    assert results(tmp_path) == {"pixel.csv": "ours", "region.csv": "theirs"}


RACING = """
    import logging, sys
    from segassess_common.output import output_folder

    logging.disable()
    input()
    for turn in range(25):
        with output_folder(sys.argv[1], sys.argv[2]) as output:
            for name in (sys.argv[2], "shared"):
                output.path(name + ".csv").write_text(f"{sys.argv[2]} {turn}")
"""


def test_stages_that_race_for_one_table_lose_nothing(tmp_path):
    processes = [python(RACING, tmp_path, stage) for stage in "abc"]
    for process in processes:
        process.stdin.write("\n")
        process.stdin.flush()
    assert [process.communicate(timeout=120)[1] for process in processes] == [""] * 3
    found = results(tmp_path)
    assert found.pop("shared.csv").endswith(" 24")
    assert found == {f"{stage}.csv": f"{stage} 24" for stage in "abc"}


@needs_linux
@pytest.mark.parametrize("table_format", ["csv", "parquet", "arrow"])
def test_a_full_disk(out, table_format):
    before = contents(out)
    with pytest.raises(InputError, match=r"No space left.*Free some space"):  # noqa: PT012, SIM117
        with output_folder(out, "region", table_format) as output:
            output.path(f"a.{table_format}").symlink_to("/dev/full")
            output.write_tables({"a": pl.DataFrame({"n": range(100_000)})})
    assert contents(out) == before


READ_ONLY = """
    import os, sys
    import filelock, zlib_ng.zlib_ng
    from segassess_common.errors import InputError
    from segassess_common.output import output_folder

    os.chdir(sys.argv[1])
    if os.getuid() == 0:  # root may write anywhere
        os.setuid(65534)
    for folder in (".", "below"):
        try:
            with output_folder(folder, "region"):
                print("the work began")
        except InputError as error:
            print(error)
"""


@needs_linux
def test_a_read_only_folder(out):
    before = contents(out)
    out.chmod(0o555)
    lines = printed(READ_ONLY, out).splitlines()
    out.chmod(0o755)
    assert lines == [
        f"Cannot write to {name}: Permission denied. Choose another output folder." for name in (".", "below")
    ]
    assert contents(out) == before


@pytest.mark.parametrize("name", ["notes.txt", "notes.txt/below", "link"])
def test_a_file_or_a_broken_link_is_no_folder(out, name):
    if name == "link":
        link(out / name, "nowhere")
    with pytest.raises(InputError, match="Cannot write to"):
        publish(out / name, FIRST)


def test_a_rerun_may_change_the_case_of_a_name(out):
    publish(out, {"masks/Old/x.ome.tif": "2"})
    assert {name.lower(): text for name, text in results(out).items()} == {
        "masks/old/x.ome.tif": "2",
        "notes.txt": "mine",
    }


def test_names_that_differ_in_case_are_two_files_or_refused(out):
    twins = {"a.tif": "1", "A.tif": "2"}
    if (out / "NOTES.TXT").exists():
        with pytest.raises(InputError, match=r"a\.tif and A\.tif would be one file"):
            publish(out, twins, writes=twins)
    else:
        publish(out, twins, writes=twins)
        assert results(out) == twins | {"notes.txt": "mine"}


@needs_windows
def test_a_table_that_another_program_has_open_is_named_before_the_work(out):
    before = contents(out)
    with (out / "a.csv").open(), pytest.raises(InputError, match=r"a\.csv is open in another program"):  # noqa: SIM117
        with output_folder(out, "region"):
            pytest.fail("the refusal must come before the work")
    assert contents(out) == before


@needs_windows
def test_a_file_that_is_open_for_a_moment_is_waited_for(out, monkeypatch):
    with output_folder(out, "region") as output:
        output.path("a.csv").write_text("2")
        scanned = (out / "a.csv").open()
        monkeypatch.setattr(time, "sleep", lambda seconds: scanned.close())
    assert results(out) == {"a.csv": "2", "notes.txt": "mine"}


def test_a_path_too_long_for_windows_is_explained(tmp_path, monkeypatch):
    def mkdir(path, real=Path.mkdir, **options):
        if path.name.startswith(".segassess"):
            raise FileNotFoundError(errno.ENOENT, "The system cannot find the path specified", str(path))
        real(path, **options)

    publish(tmp_path, {})  # the libraries load as for this system
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    monkeypatch.setattr(Path, "mkdir", mkdir)
    with pytest.raises(InputError, match="too long for Windows"):
        publish(tmp_path / ("x" * (235 - len(str(tmp_path)))), FIRST)
