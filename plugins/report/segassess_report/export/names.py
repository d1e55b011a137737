"""Where the files of ``--saveErrors`` go."""

FOLDER = "errors"
SUFFIXES = (".geojson", ".tif")


def patterns(*, annotators: bool) -> list[str]:
    """For a preview that cannot know the methods yet."""
    return [f"{FOLDER}/{'*/' if annotators else ''}*/*{suffix}" for suffix in SUFFIXES]
