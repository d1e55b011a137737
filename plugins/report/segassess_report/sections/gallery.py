"""Each method's worst images."""

from collections.abc import Iterator

from segassess_common.collection.dataset import Dataset
from segassess_report.blocks import Block, Key, Paragraph, Picture, Pictures
from segassess_report.gallery.examples import Example, ExampleDrawer
from segassess_report.gallery.notes import PIXEL_NAMES
from segassess_report.gallery.worst import worst_subjects
from segassess_report.reading.fates import COLOURS, LOOSE, NAMES
from segassess_report.reading.matches import at_iou50, headline_rule
from segassess_report.reading.standings import in_order, per_image_primary
from segassess_report.reading.study import Study
from segassess_report.sections.classes import for_each_class
from segassess_report.sentences.verdict import LEVEL_WORDS
from segassess_report.words import code, counted, plural, prose, quoted, say

EACH = 3
MOST_PICTURES = 48  # they are most of the page's size
MOST_RIVALS = 480  # drawings that only the viewer shows
HOW_TO_EXPLORE = say(
    '<span class="with-script">Click a picture to zoom, to switch methods, and to ask about an object.</span>'
)


def blocks(study: Study) -> Iterator[Block]:
    dataset, chosen = study.dataset, per_image_primary(study)
    if not (chosen and dataset and dataset.cases and dataset.cases[0].truth):
        return
    pictures = list(for_each_class(study, lambda cls: _pictures(study, dataset, *chosen, cls)))
    if not pictures:
        return
    by_object = "objects" in study.tables
    yield Paragraph(
        prose(
            say("Each method’s worst {} by {} {}.", plural(study.noun), LEVEL_WORDS[chosen[0]], code(chosen[1])),
            say("They are chosen among those that {} names.", code("--show")) if study.asked else "",
            f"A match needs {headline_rule(study)}. Solid lines are the predicted objects, and tinted, dotted shapes "
            "the true ones. A large image shows the windows with the most errors, and a volume such planes."
            if by_object
            else "A large image or a volume shows the worst of some evenly spread windows.",
            "A black and white line is the edge of a region." if dataset.cases[0].region else "",
            HOW_TO_EXPLORE,
        )
    )
    names = NAMES if by_object else PIXEL_NAMES
    impossible = LOOSE if at_iou50(study) else None
    note = "Solid lines are the predicted objects, and tinted, dotted shapes the true ones." if by_object else ""
    yield Key({name: COLOURS[fate] for fate, name in names.items() if fate != impossible}, note)
    yield from pictures


def _pictures(study: Study, dataset: Dataset, level: str, metric: str, cls: int) -> Iterator[Block]:
    room = MOST_PICTURES // len(study.drawn_classes)
    methods = in_order(study, cls, list(dataset.methods))
    names = [method.name for method in methods]
    # Rather fewer methods than an image less of those that the user asked for.
    each = min(max(min(room // len(methods), EACH), len(study.asked), 1), room)
    first = names[: room // each]
    subjects = [
        subject for subject in worst_subjects(study, dataset, level, metric, cls, each) if subject.method in first
    ]
    drawer = ExampleDrawer(study, dataset, level, metric, cls)
    examples = drawer.draw(subjects, names, MOST_RIVALS // len(study.drawn_classes))
    if len(first) < len(methods):
        yield Paragraph(f"These are the first {len(first)} of {len(methods)} methods.", "note")
    if len(study.asked) > each:
        yield Paragraph(
            say(
                "These are the worst {} of the {} that {} names.",
                each,
                counted(len(study.asked), study.noun),
                code("--show"),
            ),
            "note",
        )
    rows = [(method, [example for example in examples if example.subject.method == method.name]) for method in methods]
    if all(len(own) <= 1 for _, own in rows):
        if examples:
            yield Pictures("worst", "", [_picture(own[0], say("{}: ", method)) for method, own in rows if own])
        return
    for method, own in rows:
        if own:
            yield Pictures(f"worst-{method.marker + 1}", method, [_picture(example) for example in own])


def _picture(example: Example, whose: str = "") -> Picture:
    scene, method = example.scene, example.subject.method
    caption = "; ".join(filter(None, (scene.drawings[method].caption, scene.place)))
    return Picture(scene.image, example.overlay, say("{}{}", whose, quoted(scene.name)), caption, scene, method)
