"""The verdict without ground truth: the provisional pick, PARSEG's ranking, and the consensus."""

from collections.abc import Callable, Iterator

import polars as pl
from markupsafe import Markup

from segassess_report.blocks import Block, Cell, Folded, Heading, Paragraph, Table
from segassess_report.reading.candidates import (
    Candidate,
    candidates,
    checks,
    disagreements,
    judged_images,
    picks,
    recommended,
)
from segassess_report.reading.standings import per_image_primary
from segassess_report.reading.study import WITH_TRUTH, WITHOUT_TRUTH, Study
from segassess_report.reading.titles import parseg_metric
from segassess_report.sections.answered import followed
from segassess_report.sentences.verdict import LEVEL_WORDS
from segassess_report.words import UNDEFINED, code, counted, listed, number, percent, quoted, say

FEW_IMAGES = 3
MOST_LISTED = 200
STRENGTHS = ((0.7, "closely follows"), (0.4, "partly follows"), (0.1, "only weakly follows"), (-1, "does not follow"))
SOURCES = {"recommend": "The provisional pick", "parseg": "PARSEG", "consensus": "Agreement with the consensus"}
RULES = {
    "objects": (
        "<strong>Objects</strong> score well if their outlines, those between touching objects too, follow the image’s "
        "edges ({edge_fit}), and if the other methods find the same objects ({agreement}, an F1). Methods that are "
        "nearly alike form one {family}, which counts once and cannot vouch for its own members."
    ),
    "thresholds": (
        "<strong>Thresholds</strong> score well if the outline follows the image’s edges ({edge_fit}), survives a blur "
        "({smoothness}) and parts light from dark ({contrast}). No score knows which things you want, so the pick "
        "outlines the same things as the mask of most contrast, which is Otsu’s, unless its edges are twice as strong."
    ),
    "foreground": (
        "<strong>Foreground</strong> scores well if its outline follows the image’s edges ({edge_fit}), survives a "
        "blur ({smoothness}) and, less so, agrees with the consensus."
    ),
}


def blocks(study: Study) -> Iterator[Block]:
    if not study.has(*WITHOUT_TRUTH):
        return
    found, images = candidates(study), len(judged_images(study))
    alone = not study.has(*WITH_TRUTH, "review_ranking")
    if followed(study):
        text = (
            "The masks of {} are recommended for every image, as the answers say. The scores below had no part in that."
        )
        yield Paragraph(say(text, found[0].method))
    else:
        yield Paragraph(_headline(study, found, images), "headline" if alone else "")
    yield from _against_truth(study)
    if alone:
        yield Paragraph(_next_step(study))
    others = [*_other_scores(study, found, images)]
    if not study.has("recommend"):
        yield from others
        return
    yield _pick_ranking(study, found, images)
    yield from map(Paragraph, _rules(study))
    if images > 1 and not followed(study):
        yield Folded("The provisional pick for each image", [_picks(study)])
    if others:
        yield Folded("PARSEG and the consensus", others)


def _next_step(study: Study) -> Markup:
    if study.has("review"):
        questions = say('answer the questions in <a href="review.html">review.html</a>')
    else:
        questions = say("answer the questions in the review.html that {} writes", code("segassess review"))
    return say(
        "There is no ground truth here, so nothing on this page measures accuracy, and the methods may all share a "
        'mistake. See <a href="#masks">where they disagree</a>. <strong>For a verdict, {}</strong>, and give the '
        "saved file with {}. It takes about ten minutes of yes and no.",
        *(questions, code("--answers")),
    )


def _headline(study: Study, found: list[Candidate], images: int) -> Markup:
    if study.has("recommend"):
        return _recommendation(study, found, images)
    if len(found) == 1:
        return say("{} has no other mask to be ranked against.", found[0].method)
    if all(each.unranked == images if study.has("parseg") else each.dice is None for each in found):
        return say("No mask could be ranked.")
    if study.has("parseg"):
        leaders = [each.method for each in found if each.mean_rank == found[0].mean_rank]
        finding = "the most predictable from the colours"
    else:
        leaders = [each.method for each in found if each.dice == found[0].dice]
        finding = "closest to the consensus"
    return say("{} {} {}.", listed(leaders, 3), "is" if len(leaders) == 1 else "are", finding)


def _recommendation(study: Study, found: list[Candidate], images: int) -> Markup:
    most = found[0].recommended
    if not most:
        return say("No mask is fit to be picked.")
    if most == images:
        scope = f" for all {images:,} images" if images > 1 else ""
        return say("{} is the provisional pick{}.", found[0].method, scope)
    if images <= FEW_IMAGES:
        own = (say("{} for {}", study.methods[name], quoted(image)) for image, name in recommended(study).items())
        return say("The provisional pick is {}.", listed(own))
    leaders = [each.method for each in found if each.recommended == most]
    verb = "is the provisional pick most often:" if len(leaders) == 1 else "are the provisional pick most often: each"
    return say("{} {} for {} of {}.", listed(leaders, 3), verb, f"{most:,}", counted(images, "image"))


def _rules(study: Study) -> Iterator[Markup]:
    names = {name: code(name) for name in ("edge_fit", "agreement", "family", "smoothness", "contrast")}
    kinds = dict(picks(study).group_by("judged_as").agg(pl.col("image").n_unique()).iter_rows())
    for kind, rule in RULES.items():
        if kind in kinds:
            share = f" This rule judged {counted(kinds[kind], 'image')}." if len(kinds) > 1 else ""
            yield Markup(rule).format(**names) + share


def _pick_ranking(study: Study, found: list[Candidate], images: int) -> Table:
    columns = {"score": "pick_score", "edge_fit": "edge_fit"}
    if (by_object := picks(study)["judged_as"] == "objects").any():
        columns["agreement"] = "agreement"
    if not by_object.all():
        columns["smoothness"] = "smoothness"
    rows: list[list[Cell]] = [
        [
            each.method.in_full(),
            f"{each.recommended:,}" if images > 1 else ("yes" if each.recommended else ""),
            *(number(getattr(each, field)) for field in columns.values()),
        ]
        for each in found
        if each.recommended is not None
    ]
    caption = (f"Means over {counted(images, 'image')}. " if images > 1 else "") + "No significance is tested."
    return Table(["Method", "Images picked" if images > 1 else "Picked", *map(code, columns)], rows, caption)


def _other_scores(study: Study, found: list[Candidate], images: int) -> Iterator[Block]:
    if study.has("parseg", "consensus"):
        yield from map(Paragraph, _explanations(study))
        yield _ranking(study, found, images)
    if study.has("parseg"):
        yield Paragraph(_sampling(study.rows("parseg")))


def _explanations(study: Study) -> Iterator[str]:
    if study.has("parseg"):
        yield say(
            "<strong>The PARSEG score</strong> is the {} with which a classifier predicts a mask from the pixels’ "
            "colours. It shows that a mask is consistent with the image, not that it is right: any global threshold "
            "of a grey image scores about 1, and the score is blind to shape, and to split or merged objects.",
            parseg_metric(study),
        )
    if study.has("consensus"):
        yield say(
            "<strong>The consensus</strong> is STAPLE’s estimate of the true mask from all the candidates. An error "
            "that most of them share becomes part of it."
        )


def _ranking(study: Study, found: list[Candidate], images: int) -> Table:
    def count(value: float | None) -> str:
        return UNDEFINED if value is None else f"{value:,}"

    mean = "mean " if images > 1 else ""
    columns: dict[str, tuple[str, Callable[[Candidate], str]]] = {
        f"PARSEG {mean}rank": ("parseg", lambda each: _rank(each, images)),
        f"PARSEG {mean}score": ("parseg", lambda each: number(each.score)),
        "Unranked": (
            "parseg" if images > 1 and any(each.unranked for each in found) else "",
            lambda each: count(each.unranked),
        ),
        "Consensus Dice": ("consensus", lambda each: number(each.dice)),
        "Consensus sensitivity": ("consensus", lambda each: number(each.sensitivity)),
        "Consensus specificity": ("consensus", lambda each: number(each.specificity)),
    }
    shown = {title: cell for title, (table, cell) in columns.items() if study.has(table)}
    rows: list[list[Cell]] = [[each.method.in_full(), *(cell(each) for cell in shown.values())] for each in found]
    caption = f"Over {counted(images, 'image')}. No significance is tested."
    if any(each.unranked for each in found):
        caption += " A mask that is nearly all one class, or no more predictable than chance, has no rank"
        caption += ", and counts as last." if images > 1 else "."
    return Table(["Method", *shown], rows, caption)


def _rank(candidate: Candidate, images: int) -> str:
    if candidate.mean_rank is None or candidate.unranked == images:
        return UNDEFINED
    return f"{candidate.mean_rank:.{int(images > 1)}f}"


def _sampling(parseg: pl.DataFrame) -> Markup:
    scored = parseg.filter(pl.col("score").is_not_null())
    if not len(scored):
        return say("PARSEG could score no mask.")
    compared = "tau_x" in scored.columns
    used = scored["sampled_pixels_used" if compared else "pixels_used"]
    share = percent(float(used.sum()) / float(scored["pixels"].sum()))
    if compared:
        tau = scored.unique("image", maintain_order=True)["tau_x"].drop_nulls().to_numpy()
        agreement = (
            f" The two rankings agree to τx = {number(tau.mean())}, where 1 is the same order." if len(tau) else ""
        )
        return say("PARSEG’s figures are from all pixels; its sampled ranking used {} of them.{}", share, agreement)
    if (scored["subsets"] == 1).all():
        return say("PARSEG used {} of the pixels: it took each image whole, as it does with small ones.", share)
    return say("PARSEG used {} of the pixels for each mask, on average.", share)


def _picks(study: Study) -> Table:
    apart = disagreements(study)
    images = list(apart)[:MOST_LISTED]
    ranked = picks(study).filter(pl.col("rank").is_not_null(), pl.col("image").is_in(images))
    leaders = ranked.select("image", "method", "score").rows_by_key("image")
    rows: list[list[Cell]] = []
    for image in images:
        two = [(study.methods[method], number(score)) for method, score in leaders.get(image, [])[:2]]
        names, scores = zip(*two, *[("none", UNDEFINED)] * (2 - len(two)), strict=True)
        rows.append([quoted(image), *names, *scores, number(apart[image])])
    caption = say(
        "The most disputed first. Disagreement is 1 less the masks’ mean {}, or, where they are not judged as objects, "
        "their mean Dice with the consensus.",
        code("agreement"),
    )
    if len(apart) > MOST_LISTED:
        caption += say(" These are {} images; the table {} has them all.", MOST_LISTED, code("recommend"))
    return Table(["Image", "Pick", "Next", "Score of the pick", "Of the next", "Disagreement"], rows, caption, 3)


def _against_truth(study: Study) -> Iterator[Block]:
    primary = per_image_primary(study)
    if not (primary and (found := checks(study, *primary))):
        return
    metric = say("{} {}", LEVEL_WORDS[primary[0]], code(primary[1]))
    first = found[0]
    strength = next(words for least, words in STRENGTHS if first.tau >= least)
    yield Paragraph(
        say(
            "{} {} the true order of the masks (mean τx {} over {}). Its first choices have a mean {} of {}, against "
            "{} for the best possible choices and {} for random ones.",
            *(SOURCES[first.table], strength, number(first.tau), counted(first.images, "image"), metric),
            *map(number, (first.picked, first.best, first.average)),
        )
    )
    rows = [[SOURCES[check.table], *map(number, check[2:])] for check in found]
    caption = say(
        "Each order against that of the true {}, image by image. Emond and Mason’s τx is 1 for the same order, 0 for "
        "an unrelated one, and −1 for the reverse.",
        metric,
    )
    yield Table(["Order by", "Mean τx", "Its choice", "Best choice", "Random choice"], rows, caption)
    yield Heading("What the scores say")
