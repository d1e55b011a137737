"""Whether the images that were scored are windows that `review` drew."""

from collections.abc import Collection, Sequence

from segassess_common.errors import InputError
from segassess_common.output.records import Record


def drawn_probability(records: Sequence[Record], images: Collection[str]) -> float | None:
    """The chance that each had of being drawn; None unless all were drawn."""
    regions = {name: region for record in records for name, region in record.get("regions", {}).items()}
    chances = {regions.get(image, {}).get("probability") for image in images}
    if None in chances or not chances:
        return None
    if len(chances) > 1:
        raise InputError(
            "The windows of these results were drawn with different probabilities, so they are no sample of one "
            "collection. Score all methods against the windows of one draw."
        )
    return chances.pop()
