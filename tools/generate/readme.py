"""The options table of a plugin's README."""

import re

from segassess_common.declare import Option
from tools.generate.plugins import ROOT, Plugin

MARKED = re.compile(r"(?<=<!-- options -->\n).*(?=<!-- /options -->)", re.DOTALL)


def readme(plugin: Plugin) -> str:
    """The README as it is, with a fresh table between its markers."""
    path = ROOT / plugin.folder / "README.md"
    rows = ["| Option | Default | Meaning |", "| --- | --- | --- |", *map(_row, plugin.stage.options)]
    text, found = MARKED.subn(lambda _: "\n" + "\n".join(rows) + "\n\n", path.read_text(encoding="utf-8"))
    if not found:
        raise ValueError(f"{path} needs the lines <!-- options --> and <!-- /options -->.")
    return text


def _row(option: Option) -> str:
    default = "required" if option.required else option.default_text and f"`{option.default_text}`"
    meaning = re.sub(r"[*<]", r"\\\g<0>", option.help)
    cells = f"`{option.usage}`", default, meaning
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
