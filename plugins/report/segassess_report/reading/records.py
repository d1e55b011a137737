"""What the stages' records say together."""

from segassess_common import __version__
from segassess_report.reading.study import Study


def version(study: Study) -> str:
    """Of the stages that made the tables."""
    return " and ".join(sorted({str(record["version"]) for record in study.records}) or [__version__])


def skipped_images(study: Study) -> dict[str, str]:
    return dict(sorted(item for record in study.records for item in record.get("skipped", {}).items()))
