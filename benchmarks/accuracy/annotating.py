"""``python -m benchmarks.accuracy.annotating blocks|windows|forecast [STUDIES]`` checks docs/reference/statistics.md.

Every study goes through `comparison_tables`, as a user's tables do.
"""

import sys
from collections.abc import Callable

import numpy as np
import polars as pl

from benchmarks.accuracy import slides
from benchmarks.accuracy.slides import Errors
from segassess_common.tables import Tables

PAIRS = 10  # studies that share a call, and so the places of the true objects and the draw of the windows
ALPHA = 0.05
Study = Callable[[np.random.Generator], tuple[Tables, np.ndarray]]  # those of `compare`, and the true scores


def by_blocks(errors: Errors, images: int = 1, objects: int = 3000) -> Study:
    """The true score is that of the process, of which each slide is one outcome."""
    errors = errors._replace(pairs=PAIRS)

    def study(random: np.random.Generator) -> tuple[Tables, np.ndarray]:
        parts = (slides.slide_objects(random, errors, objects // images, f"slide{n}") for n in range(images))
        return slides.compared(slides.slide_tables(pl.concat(parts))), errors.f1

    return study


def by_windows(errors: Errors, windows: int = 30, glass: float = 0.0) -> Study:
    """The true score is that of all tiles."""
    errors = errors._replace(pairs=PAIRS)

    def study(random: np.random.Generator) -> tuple[Tables, np.ndarray]:
        tiles = slides.collection(random, errors, glass)
        return slides.compared(*slides.drawn(tiles, windows)), slides.pooled_f1(tiles)

    return study


def rates(study: Study, studies: int, seed: int = 0) -> dict[str, float]:
    """In percent: how often the intervals cover, a wrong or a right method is best, and the mean error of a score."""
    random, parts = np.random.default_rng(seed), []
    for _ in range(studies // PAIRS):
        tables, true = study(random)
        mean, low, high = tables["ranking"].sort("method").select("mean", "mean_low", "mean_high").to_numpy().T
        pairs = tables["pairwise"].filter(pl.col("method_a").str.head(2) == pl.col("method_b").str.head(2))
        lead, least, most, p = pairs.sort("method_a").select("^difference.*$", "paired_p").to_numpy().T
        true_lead = true[::2] - true[1::2]
        best = p < ALPHA  # of two methods, that is the verdict
        found = {
            "score covered": (low <= true) & (true <= high),
            "difference covered": (least <= true_lead) & (true_lead <= most),
            "false best": best & (lead * true_lead <= 0),
            "true best": best & (lead * true_lead > 0),
            "bias": mean - true,
        }
        parts.append({name: values.mean() for name, values in found.items()})
    return (100 * pl.DataFrame(parts).mean()).row(0, named=True)


def followed(errors: Errors, first: int, studies: int, *, windows: bool, seed: int = 0) -> dict[str, float]:
    """In percent: of the open verdicts, how many lead too little; of the others, how many the forecast settles."""
    random, rows = np.random.default_rng(seed), []
    for _ in range(studies):
        tiles = slides.collection(random, errors)

        def after(count: int, tiles: pl.DataFrame = tiles) -> pl.DataFrame:
            tables, records = slides.drawn(tiles, count)
            return slides.verdict(tables, records if windows else ())

        if (more := after(first)["more_units"][0]) != 0:
            settled = None if more is None else float(after(first + more)["best"].any())
            rows.append({"too small": float(more is None), "settled": settled})
    return {"open": 100 * len(rows) / studies} | (100 * pl.DataFrame(rows).mean()).row(0, named=True)


BLOCKS = {
    "no clusters": by_blocks(Errors()),
    **{f"clusters over {reach:.0%} of the side": by_blocks(Errors(reach)) for reach in (0.03, 0.1, 0.2, 0.5)},
    "10%, three slides": by_blocks(Errors(0.1), images=3),
    "10%, errors of 2%": by_blocks(Errors(0.1, rate=0.02)),
    "no clusters, a lead of 0.03": by_blocks(Errors(lead=0.03)),
}
WINDOWS = {
    "30, no clusters": by_windows(Errors()),
    **{f"{count}, clusters over 10%": by_windows(Errors(0.1), count) for count in (10, 30, 100)},
    "30, clusters over 50%": by_windows(Errors(0.5)),
    "60, 10%, half are glass": by_windows(Errors(0.1), 60, 0.5),
    "30, 10%, errors of 2%": by_windows(Errors(0.1, rate=0.02)),
    "30, 10%, errors of 2% in a few patches": by_windows(Errors(0.1, rate=0.02, share=0.9)),
}
FORECASTS = {
    f"{first} {'windows' if windows else 'images'}, a lead of {lead}": (Errors(0.001, lead=lead), first, windows)
    for first, windows in ((15, False), (30, True))
    for lead in (0, 0.04)
}


def main(kind: str, studies: int) -> None:
    for name, setting in {"blocks": BLOCKS, "windows": WINDOWS, "forecast": FORECASTS}[kind].items():
        if kind == "forecast":
            found = followed(setting[0], setting[1], studies, windows=setting[2])
        else:
            found = rates(setting, studies)
        print(name, *(f"{title} {value:.1f}" for title, value in found.items()), sep=" | ", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1000)
