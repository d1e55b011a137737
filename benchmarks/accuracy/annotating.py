"""``python -m benchmarks.accuracy.annotating blocks|windows|forecast [STUDIES]`` checks docs/annotating.md.

Every study goes through `comparison_tables`, as a user's tables do.
"""

import sys
from collections.abc import Callable

import numpy as np
import polars as pl

from benchmarks.accuracy import slides
from benchmarks.accuracy.slides import Errors

Study = Callable[[np.random.Generator], tuple[pl.DataFrame, np.ndarray]]  # the table `overall`, and the true scores


def by_blocks(errors: Errors, images: int = 1, objects: int = 3000) -> Study:
    """The true score is that of the process, of which each slide is one outcome."""

    def study(random: np.random.Generator) -> tuple[pl.DataFrame, np.ndarray]:
        parts = (slides.slide_objects(random, errors, objects // images, f"slide{n}") for n in range(images))
        return slides.verdict(slides.slide_tables(pl.concat(parts))), errors.f1

    return study


def by_windows(errors: Errors, windows: int = 30, glass: float = 0.0) -> Study:
    """The true score is that of all tiles."""

    def study(random: np.random.Generator) -> tuple[pl.DataFrame, np.ndarray]:
        tiles = slides.collection(random, errors, glass)
        return slides.verdict(*slides.drawn(tiles, windows)), slides.pooled_f1(tiles)

    return study


def rates(study: Study, studies: int, seed: int = 0) -> dict[str, float]:
    """In percent: how often the intervals cover, a wrong or a right method is best, and the mean error of a score."""
    random, rows = np.random.default_rng(seed), []
    for _ in range(studies):
        overall, true = study(random)
        mean, low, high, best = (overall[name].to_numpy() for name in ("mean", "mean_low", "mean_high", "best"))
        rival = int(overall["difference"].is_not_null().arg_max() or 0)
        behind, (least, most) = true[rival] - true[1 - rival], overall.select("^difference_.*$").row(rival)
        rows.append(
            {
                "score covered": np.mean((low <= true) & (true <= high)),
                "difference covered": None if least is None else float(least <= behind <= most),
                "false best": float((best & (true <= true[::-1])).any()),
                "true best": float((best & (true > true[::-1])).any()),
                "bias": np.mean(mean - true),
            }
        )
    return (100 * pl.DataFrame(rows).mean()).row(0, named=True)


def followed(errors: Errors, first: int, studies: int, *, windows: bool, seed: int = 0) -> dict[str, float]:
    """In percent: of the open verdicts, how many look equal; of the others, how many the forecast settles."""
    random, rows = np.random.default_rng(seed), []
    for _ in range(studies):
        tiles = slides.collection(random, errors)

        def after(count: int, tiles: pl.DataFrame = tiles) -> pl.DataFrame:
            tables, records = slides.drawn(tiles, count)
            return slides.verdict(tables, records if windows else ())

        if (more := after(first)["more_units"][0]) != 0:
            settled = None if more is None else float(after(first + more)["best"].any())
            rows.append({"look equal": float(more is None), "settled": settled})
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
    for lead in (0, 0.03, 0.06)
}


def main(kind: str, studies: int) -> None:
    for name, setting in {"blocks": BLOCKS, "windows": WINDOWS, "forecast": FORECASTS}[kind].items():
        if kind == "forecast":
            found = followed(setting[0], setting[1], studies, windows=setting[2])
        else:
            found = rates(setting, studies)
        print(name, *(f"{title} {value:.1f}" for title, value in found.items()), sep=" | ", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 400)
