"""The terminal gives the page's verdict."""

from pathlib import Path

import numpy as np
import pytest

from segassess.summary import summary
from tests.report.pages import compared, page_of, pixel_results

BASE = np.linspace(0.4, 0.8, 12)
NOISE = np.resize([0.05, -0.04], 12)


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"a<&": BASE + 0.1, "b": BASE + NOISE}, "a<& is the best method on pixel:f1."),
        ({"a": BASE + NOISE, "b": BASE}, "a leads on pixel:f1, but cannot be separated from b."),
        ({"a": BASE[:3] + 0.1, "b": BASE[:3]}, "a leads on pixel:f1, but 3 images are too few to call it best."),
        ({"a": BASE, "b": BASE, "c": BASE - 0.1}, "a and b share the lead on pixel:f1."),
        ({"a": BASE, "b": BASE}, "No method leads: all score 0.600 on pixel:f1."),
    ],
)
def test_the_headline(scores, expected):
    tables = compared(pixel_results(scores))
    text = summary(tables, Path("out"), {})
    assert f"\n{expected}" in text
    assert ("likely rank" in text) == ("too few" not in expected)
    assert page_of(tables).headline.replace(" on pixel f1", "") == expected.replace(" on pixel:f1", "")


def test_one_method_has_no_verdict():
    assert "rank" not in summary(compared(pixel_results({"a": BASE})), Path("out"), {})
