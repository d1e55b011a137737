"""Stores the pictures of a page, each part once, and gives its script the data to draw them at any size."""

import base64
import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from typing import Any, NamedTuple

from markupsafe import Markup
from PIL import Image

from segassess_report.blocks import Block, Folded, Picture, Pictures, Section
from segassess_report.gallery.painting import DETAIL, SIDE, shrunk
from segassess_report.gallery.scenes import PackedLayer, Scene
from segassess_report.reading.fates import COLOURS


class Budget(NamedTuple):
    overlay: int  # the longest side, in pixels
    backdrop: int
    objects: int  # bytes


# Tried in turn, until the page is small enough.
BUDGETS = (
    Budget(SIDE, DETAIL, 4_000_000),
    Budget(SIDE, DETAIL, 2_000_000),
    Budget(340, 800, 2_000_000),
    Budget(240, 480, 1_000_000),
    Budget(160, 160, 0),
)


class Viewer:
    """The template asks it for each picture's frame, and then for the backdrops and the data."""

    def __init__(self, sections: Sequence[Section], budget: Budget) -> None:
        self._budget = budget
        self._pictures = [picture for section in sections for picture in _pictures(section.blocks)]
        self._backdrops = _numbered(picture.image for picture in self._pictures)
        self._scenes = _numbered(picture.scene for picture in self._pictures if picture.scene)
        self.script = Markup((resources.files(__package__) / "templates" / "page.js").read_text("utf-8"))
        self.script_hash = _base64(hashlib.sha256(self.script.encode()).digest())

    def frame(self, picture: Picture) -> dict[str, Any]:
        width, height = Image.open(io.BytesIO(picture.overlay)).size
        return {
            "backdrop": self._backdrops[picture.image],
            "overlay": _base64(shrunk(picture.overlay, self._budget.overlay)),
            "ratio": round(width / height, 4),
            "scene": self._scenes.get(picture.scene),
            "drawing": list(picture.scene.drawings).index(picture.method) if picture.scene else None,
        }

    def backdrops(self) -> list[str]:
        return [_base64(shrunk(image, self._budget.backdrop)) for image in self._backdrops]

    def data(self) -> dict[str, Any]:
        """A drawing that the budget has no room for has no layers."""
        parts: dict[str, int] = {}
        room = self._budget.objects

        def stored(layers: list[PackedLayer]) -> list[tuple[str, int, int]] | None:
            nonlocal room
            size = sum(len(part) for part in {part for _, *both in layers for part in both} if part not in parts)
            if size > room:
                return None
            room -= size
            return [
                (style, parts.setdefault(runs, len(parts)), parts.setdefault(notes, len(parts)))
                for style, runs, notes in layers
            ]

        # What the page shows comes first, and then what one can switch to.
        wanted = [(picture.scene, picture.method) for picture in self._pictures if picture.scene]
        wanted += [(scene, method) for scene in self._scenes for method in scene.drawings]
        layers = {
            (scene, method): stored(scene.drawings[method].layers + scene.region)
            for scene, method in dict.fromkeys(wanted)
        }

        def described(scene: Scene) -> dict[str, Any]:
            drawings = [
                {"method": method, "caption": drawing.caption, "layers": layers[scene, method]}
                for method, drawing in scene.drawings.items()
            ]
            return {"name": scene.name, "place": scene.place, "scale": scene.scale._asdict(), "drawings": drawings}

        return {"colours": list(COLOURS.values()), "scenes": list(map(described, self._scenes)), "parts": list(parts)}


def _pictures(blocks: Iterable[Block]) -> Iterator[Picture]:
    for block in blocks:
        if isinstance(block, Pictures):
            yield from block.pictures
        elif isinstance(block, Folded):
            yield from _pictures(block.blocks)


def _numbered(items: Iterable[Any]) -> dict[Any, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
