"""What differs between shells: quotes, wildcards and the code page."""

import os
import sys

from segassess_common.shell import as_meant, command_text
from tests.common.reading import python
from tests.support import shell_words

WORDS = ["plain", "my out", "R&D", "a^b|c", "(1),2", "p{well:d}.tif", "*_gt.tif", "", "C:\\my data\\", 'a\\"b', "it's"]


def test_a_printed_command_gives_its_words_back():
    assert shell_words(command_text(["segassess", *WORDS])) == ["segassess", *WORDS]


def test_quotes_on_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    words = ["--outDir", "C:\\out", "R&D", "p{well:d}.tif", "C:\\my data\\"]
    assert command_text(words) == r'--outDir C:\out "R&D" "p{well:d}.tif" "C:\my data\\"'


def test_what_cmd_leaves_undone(monkeypatch):
    words = ["'*_gt.tif'", "--gtPattern='*.png'", "5'UTR-3'", "~$a", "~/out"]
    monkeypatch.setattr(sys, "platform", "darwin")
    assert list(map(as_meant, words)) == words
    monkeypatch.setattr(sys, "platform", "win32")
    assert list(map(as_meant, words)) == ["*_gt.tif", "--gtPattern=*.png", *words[2:4], os.path.expanduser("~/out")]  # noqa: PTH111


ECHO = """
    import os, sys, typer
    from pathlib import Path
    from segassess_common.cli.command import make_command, run_program
    from segassess_common.wildcards import expand_wildcards

    def work(words):
        typer.echo([words[0], *(path.as_posix() for path in expand_wildcards(Path(words[1]))), *words[2:]])

    os.chdir(sys.argv.pop())
    run_program(make_command("echo", "", (), (), work), "echo")
"""


def test_a_pattern_stays_one_and_a_name_outside_the_code_page_is_printed(tmp_path):
    for name in ("runs/a", "runs/b", "x_gt.tif"):
        (tmp_path / name).mkdir(parents=True)
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    output, errors = python(ECHO, "*_gt.tif", "runs/*", "细", tmp_path, env=environment).communicate(timeout=120)
    assert (output.strip(), errors) == (r"['*_gt.tif', 'runs/a', 'runs/b', '\u7ec6']", "")
