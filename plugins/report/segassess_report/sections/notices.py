"""How the masks were read, skipped images, predictions that were scored as empty, and warnings."""

from collections.abc import Collection, Iterator

from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.collection.readings import Reading
from segassess_report.blocks import Block, Bullets, Cell, Heading, Paragraph, Table
from segassess_report.reading.records import skipped_images
from segassess_report.reading.study import Study
from segassess_report.words import counted, listed, prose, quoted, say

ANCHOR = "notices"
MOST_SKIPPED = 1000
MOST_WARNINGS = 100


def summary(study: Study) -> Iterator[Block]:
    """A line under the headline, so that nobody takes it for more than it covers."""
    skipped, warnings, emptied = skipped_images(study), _warnings(study), _emptied(study)
    if skipped or warnings or emptied:
        sentences = [
            f"{counted(len(skipped), 'image')} {'was' if len(skipped) == 1 else 'were'} skipped." if skipped else "",
            *(
                say("Faults in {} removed {}.", _owner(study, name), _images(images))
                for name, images in _faults(study).items()
            ),
            *(
                say(
                    "{} was scored as empty on {}, for want of a usable prediction.",
                    _owner(study, name),
                    _images(images),
                )
                for name, images in emptied.items()
            ),
            f"The run gave {counted(len(warnings), 'warning')}." if warnings else "",
            say('See <a href="#{}">the list</a> before you rely on these results.', ANCHOR),
        ]
        yield Paragraph(prose(*sentences), "warning")


def readings(study: Study) -> dict[str, Reading]:
    """How each folder of masks was read. Stages that scanned it also know how many objects it has."""
    found = [entry for record in study.records for entry in record.get("readings", {}).items()]
    return dict(sorted(found, key=lambda entry: "objects" in entry[1]))


def cost_of_binary(study: Study) -> Iterator[Block]:
    ceilings = {name: reading["f1_ceiling"] for name, reading in readings(study).items() if "f1_ceiling" in reading}
    if methods := study.styled(list(ceilings)):
        yield Paragraph(
            say(
                "{} {} binary, so cells that touch count as one. Saved that way, the ground truth itself would score "
                "an object F1 of only about {}. If a method can give labels, save those.",
                *(listed(methods), "is" if len(methods) == 1 else "are", f"{min(ceilings.values()):.2f}"),
            )
        )


def _faults(study: Study) -> dict[str, set[str]]:
    """The skipped images, by the method or other input that was at fault."""
    faults: dict[str, set[str]] = {}
    for record in study.records:
        for image, names in record.get("faults", {}).items():
            for name in names:
                faults.setdefault(name, set()).add(image)
    return dict(sorted(faults.items()))


def _emptied(study: Study) -> dict[str, dict[str, str]]:
    """The reason for each prediction that was scored as empty, by method and image."""
    emptied: dict[str, dict[str, str]] = {}
    for record in study.records:
        for method, reasons in record.get("emptied", {}).items():
            emptied.setdefault(method, {}).update(reasons)
    return {method: reasons for method, reasons in sorted(emptied.items()) if reasons}


def _owner(study: Study, name: str) -> Cell:
    return study.methods.get(name) or {GROUND_TRUTH: "the ground truth", "images": "the images"}.get(name, name)


def _images(names: Collection[str]) -> str:
    return say("{} ({})", counted(len(names), "image"), listed(map(quoted, sorted(names)), 4))


def blocks(study: Study) -> Iterator[Block]:
    if read := readings(study):
        yield Heading("How the masks were read")
        yield Table(["Masks", "Read as"], [[_owner(study, name), own["line"]] for name, own in read.items()], "", 2)
    if skipped := skipped_images(study):
        yield Heading("Skipped images")
        rows = [[quoted(image), reason] for image, reason in list(skipped.items())[:MOST_SKIPPED]]
        yield Table(["Image", "Why"], rows, "These count for no method. " + _rest(len(skipped), MOST_SKIPPED), 2)
    if emptied := _emptied(study):
        yield Heading("Predictions scored as empty")
        cells: list[list[Cell]] = [
            [_owner(study, method), quoted(image), reason]
            for method, own in emptied.items()
            for image, reason in own.items()
        ]
        yield Table(["Method", "Image", "Why"], cells[:MOST_SKIPPED], _rest(len(cells), MOST_SKIPPED), 3)
    if warnings := _warnings(study):
        yield Heading("Warnings")
        yield Bullets([*warnings[:MOST_WARNINGS], *filter(None, [_rest(len(warnings), MOST_WARNINGS)])])


def _warnings(study: Study) -> list[str]:
    """Each once, less those that only announce a skipped image or an emptied prediction."""
    announced = {
        f"Skipped {image}: {reason}" for record in study.records for image, reason in record.get("skipped", {}).items()
    }
    warnings = (text for record in study.records for text in record.get("warnings", ()))
    return [
        text for text in dict.fromkeys(warnings) if text not in announced and not text.startswith("Scored as empty")
    ]


def _rest(count: int, most: int) -> str:
    return f"The stages’ JSON records list {count - most:,} more." if count > most else ""
