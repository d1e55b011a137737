"""What a verdict from blocks, windows or annotators claims, and how much more annotation would settle an open one.

These sentences are plain text, since the terminal prints them too.
"""

from segassess_common.tables.scores import BLOCK, BLOCKS, FEWEST_FOR_BLOCKS, REGION, WINDOW
from segassess_report.words import counted, number, plural

SCOPES = {
    REGION: "Only the annotated regions were scored. Regions of one image speak for that image, and not for others.",
    BLOCK: f"The intervals and tests come from {BLOCKS} spatial blocks of each image, so this claim is about these "
    "images, and not about new ones.",
    WINDOW: "The scores are estimates for the whole collection from which the windows were drawn, so this claim is "
    "about that collection, and not about new images.",
}
METHODS = {
    BLOCK: f"As the images were too few to serve as units, each was cut into {BLOCKS} spatial blocks with equally many "
    "true objects. Errors came from a jackknife that left out one block of every image, widened by a quarter to allow "
    "for spatial correlation; the tests took its pseudo-values. They apply to these images, and not to new ones.",
    WINDOW: "The annotated windows were drawn from the collection with equal probability. Its scores were estimated "
    "from their pooled counts, and errors from a jackknife over the windows; the tests took its pseudo-values. They "
    "apply to this collection, and not to new images.",
}
CLAIMS = {
    "better": "{} does better than a person: it is closer to the annotators than they are to each other.",
    "within_margin": "{} is as good as a person, to within {}.",
    "worse": "{} is worse than a person.",
    "not_shown": "These data do not show whether {} is better or worse than a person.",
}
WITHOUT_BLOCKS = (
    f"With {FEWEST_FOR_BLOCKS:,} true objects, spatial blocks give a verdict about these images, but only on one "
    "primary metric that adds up over objects, such as f1_iou50, pq or Dice."
)


def forecast(more: int | None, units: int, unit: str, *, too_few: bool, reach: float | None, margin: bool) -> str:
    """`more` is the column `more_units`, and `reach` the most by which the leader may be ahead of a close rival."""
    if more == 0:
        return ""
    if more is None:
        advice = "A wider --margin may show" if margin else "Give --margin to ask"
        bound = f" It is at most {number(reach)}." if reach else ""
        return (
            f"The lead is too small to tell from chance.{bound} A verdict would take about eight times as much "
            f"annotation or more, and may never come. {advice} {'that' if margin else 'whether'} either is good enough."
        )
    if unit == BLOCK:
        amount = f"about {_rounded(1 + more / units):g} times as many objects"
    else:
        count = more if too_few else round(_rounded(more))
        amount = f"{'at least' if too_few else 'about'} {count:,} more {unit if count == 1 else plural(unit)}"
    how = (
        f" To draw them, or as many as are left, run review --ask regions again with --answers and --questions {count}."
        if unit == WINDOW
        else ""
    )
    if too_few:
        return f"For a verdict, annotate {amount}.{how}"
    return f"If the lead holds, annotating {amount} should settle it{' or meet the margin' if margin else ''}.{how}"


def for_new_images(have: int, needed: int, unit: str) -> str:
    return f"A claim about new ones takes at least {counted(needed, unit)}, which is {needed - have} more."


def _rounded(amount: float) -> float:
    """A forecast bears two digits at most."""
    return float(f"{amount:.2g}")
