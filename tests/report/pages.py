"""What the report's tests share: reading a page, and making results."""

import base64
import io
import re
from html.parser import HTMLParser

import numpy as np
import polars as pl
from PIL import Image

from segassess_compare.compare import comparison_tables
from segassess_compare.options import Options as CompareOptions
from segassess_pixel.totals import pixel_tables
from segassess_report.options import Options
from segassess_report.page import report_files
from tests.support import random_pair, write_images

BLOCKS = {"p", "li", "td", "th", "h2", "h3", "h4", "text", "caption", "figcaption", "summary", "br"}


class Page(HTMLParser):
    """The text of a page as a reader sees it, by section."""

    def __init__(self, content):
        super().__init__()
        self.html = content.decode() if isinstance(content, bytes) else (content / "report.html").read_text("utf-8")
        self.tags, self._parts, self._section = set(), {}, None
        self._in_scale_bar = False
        self.feed(self.html)
        self.sections = {name: " ".join("".join(parts).split()) for name, parts in self._parts.items()}
        self.text = " ".join(self.sections.values())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "section":
            self._section = self._parts.setdefault(dict(attributes)["id"], [])
        self._in_scale_bar = ("class", "scale-bar") in attributes
        if tag in BLOCKS:
            self.handle_data(" ")

    def handle_endtag(self, tag):
        if tag == "section":
            self._section = None

    def handle_data(self, data):
        if self._section is not None and not self._in_scale_bar:
            self._section.append(data)

    @property
    def headline(self):
        found = re.search(r'<p class="headline">(.*?)</p>', self.html)[1]
        return Page(f'<section id="">{found}'.encode()).text

    @property
    def figures(self):
        return re.findall(r'<figure id="figure-([^"]+)"', self.html)

    @property
    def overlays(self):
        found = re.findall(r"data:image/png;base64,([^\"]+)", self.html)
        return [np.asarray(Image.open(io.BytesIO(base64.b64decode(each))).convert("RGBA")) for each in found]


def pixel_results(dice_by_method, pixels=1000, cls=1):
    """Pixel tables in which each method has these Dice coefficients, to three decimals."""
    rows = [
        (method, f"i{image:03}", cls, tp, size - tp, size - tp, 10 * size)
        for method, scores in sorted(dice_by_method.items())
        for image, (score, size) in enumerate(zip(scores, np.broadcast_to(pixels, len(scores)).tolist(), strict=True))
        for tp in [round(score * size)]
    ]
    return pixel_tables(pl.DataFrame(rows, ["method", "image", "class", "tp", "fp", "fn", "tn"], orient="row"))


def compared(tables, variables=None, records=(), **options):
    return tables | comparison_tables(
        tables, CompareOptions(metrics=("pixel:f1",), **options), variables or {}, records
    )


def page_of(tables, dataset=None, **record):
    records = [{"stage": "run", "version": "9.9", "options": {"alpha": 0.05, "seed": 0}, **record}]
    return Page(report_files(tables, records, Options(workers=1), dataset)["report.html"])


def write_collection(folder, methods, images=8, shape=(48, 60)):
    """Seeded masks and images; returns the options that name them."""
    pairs = {f"img{seed}": random_pair(seed, shape) for seed in range(images)}
    predictions = [
        write_images(folder / f"m{index}", {name: np.roll(pair[1], index, 1) for name, pair in pairs.items()})
        for index in range(len(methods))
    ]
    noise = np.random.default_rng(0).integers(0, 40, shape)
    pictures = {name: ((pair[0] > 0) * 150 + noise).astype(np.uint8) for name, pair in pairs.items()}
    return {
        "gtDir": write_images(folder / "gt", {name: pair[0] for name, pair in pairs.items()}),
        "intDir": write_images(folder / "images", pictures),
        "predDir": predictions,
        "method": list(methods),
    }
