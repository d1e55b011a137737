"""From masks to questions, and from answers to a ranking, with the ground truth reading only the table."""

import base64
import io
import json
import re

import numpy as np
import polars as pl
import pytest
from PIL import Image

import segassess
from segassess_common.collection import dataset
from segassess_common.errors import InputError
from segassess_common.images.arrays import ArrayImage
from segassess_review import object_collection, outlines
from tests.review.person import replies, scenes, write_answers
from tests.support import boxes, random_pair, use_small_windows

SCENES = scenes()
IMAGES = SCENES["images"]
MASKS = {name: SCENES[name] for name in ("careful", "splits", "merges")}


def ask(masks=MASKS, images=IMAGES, **options):
    return segassess.review(images, masks, **{"workers": 1, "questions": 40} | options)


def shown(page):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page)[1])["questions"]


def pixels(view):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(view["image"].partition(",")[2]))))


@pytest.fixture(scope="module")
def answers():
    return replies(ask().questions, SCENES)


@pytest.mark.parametrize("shape", [(60, 70), (12, 30, 36)])
def test_with_everything_answered_the_scores_are_those_against_the_truth(shape):
    truth, first = random_pair(3, shape)
    masks = {"a": first, "b": np.roll(first, 1, -1), "c": (truth > 0).astype(np.uint8), "d": np.zeros_like(truth)}
    folders = {name: {"x": array} for name, array in (masks | {"gt": truth}).items()}
    methods, given = {name: folders[name] for name in masks}, {}
    while len(asked := ask(methods, folders["gt"], answers=given or None, questions=500).questions):
        given |= replies(asked, folders)
    ranking = ask(methods, folders["gt"], answers=given).ranking.sort("method")
    scored = [segassess.region_metrics(truth, mask, match="iou") for mask in masks.values()]
    for ours, theirs in (("score", "f1_iou50"), ("precision", "precision"), ("sensitivity", "sensitivity")):
        expected = pytest.approx([found[theirs] for found in scored], abs=1e-6, nan_ok=True)
        for column in (ours, f"{ours}_low", f"{ours}_high"):
            assert ranking[column].to_numpy() == expected, column
    assert ranking["more_answers"].to_list() == [0] * 4


@pytest.mark.parametrize("kind", ["outlines", "points"])
def test_nothing_depends_on_names_order_labels_windows_or_workers(kind, monkeypatch):
    first = ask(ask=kind)
    given = replies(first.questions, SCENES)
    second = ask(answers=given)
    if kind == "outlines":  # points are numbered by the windows in which masks are written
        use_small_windows(monkeypatch, 3000)
    renumbered = {image: np.where(mask, 500 - mask, 0) for image, mask in MASKS["splits"].items()}
    renamed = {"z": MASKS["merges"], "y": renumbered, "x": MASKS["careful"]}
    names = pl.col("method").replace({"z": "merges", "y": "splits", "x": "careful"})
    assert ask(renamed, ask=kind, workers=2).questions.with_columns(names).equals(first.questions)
    again = ask(renamed, answers=dict(reversed(given.items())))
    assert again.questions.with_columns(names).equals(second.questions)
    assert again.ranking.with_columns(names).equals(second.ranking)


def test_points_estimate_the_dice_of_the_foreground():
    ranking = ask(answers=replies(ask(ask="points", questions=400).questions, SCENES)).ranking
    truth = np.array([*SCENES["gt"].values()]) > 0
    for row in ranking.iter_rows(named=True):
        mask = np.array([*MASKS[row["method"]].values()]) > 0
        assert row["n_pred"] == mask.sum()
        assert row["score_low"] < 2 * (mask & truth).sum() / (mask.sum() + truth.sum()) < row["score_high"]
        assert row["score_high"] - row["score_low"] < 0.2


def test_a_round_begins_alike_whatever_its_size_and_the_next_repeats_nothing(answers):
    first = ask().questions
    assert ask(questions=9).questions.equals(first.head(9))
    assert not ask(seed=1).questions.drop("question").equals(first.drop("question"))
    second = ask(answers=answers, questions=30, seed=5).questions
    assert len(second) == 30
    assert not pl.concat([first, second]).drop("question").is_duplicated().any()
    # The second round stands by itself, so the first may still be corrected or cut short.
    both = dict(list(answers.items())[5:]) | replies(second, SCENES)
    assert ask(answers=both).ranking.select("answers", "rounds").unique().rows() == [(65, 2)]


def test_the_next_round_is_aimed_at_the_leaders():
    noise = {image: np.roll(mask, 40, 0) for image, mask in MASKS["splits"].items()}
    masks = scenes(methods=("careful", "too-wide")) | {"noise": noise}
    methods = {name: masks[name] for name in ("careful", "too-wide", "noise")}
    first = ask(methods, questions=70).questions
    second = ask(methods, answers=replies(first, masks), questions=70)
    assert second.ranking.select("method", "rank_low", "best").row(2) == ("noise", 3, False)
    assert (second.questions["method"] == "noise").sum() < (first["method"] == "noise").sum() / 3


def test_methods_with_the_same_masks_tie_and_need_no_more_answers():
    masks = {"careful": MASKS["careful"], "merges": MASKS["merges"], "copy": MASKS["careful"]}
    done = ask(masks, answers=replies(ask(masks, questions=200).questions, SCENES | masks))
    assert done.ranking.select("rank", "rank_high", "best").rows() == [(1, 2, False), (1, 2, False), (3, 3, False)]
    assert done.page is None


@pytest.mark.parametrize("count", [1, 3, 4, 11])
def test_a_few_answers_claim_little(answers, count):
    ranking = ask(answers=dict(list(answers.items())[:count])).ranking
    assert ranking.select("rank_low", "rank_high").unique().rows() == [(1, 3)]
    assert (ranking["score_high"] - ranking["score_low"]).min() > 0.25


def test_the_masks_choose_between_outlines_and_points():
    def kinds(masks, **options):
        return set(ask(masks, questions=3, **options).questions["kind"])

    binary = {name: {image: mask > 0 for image, mask in SCENES[name].items()} for name in ("careful", "splits")}
    thresholds = {f"above {level}": {name: image > level for name, image in IMAGES.items()} for level in (22, 60, 120)}
    assert kinds(MASKS) == kinds(binary) == kinds(thresholds, ask="outlines") == {"outline"}
    assert kinds({"region": {name: boxes(np.s_[9:99], shape=(224, 224)) for name in IMAGES}}) == {"point"}
    assert kinds(thresholds) == kinds({"specks": thresholds["above 22"]}) == kinds(MASKS, ask="points") == {"point"}


def test_empty_masks_leave_nothing_to_ask(caplog):
    for kind in ("auto", "points"):
        found = ask({"a": np.zeros((9, 9), int)}, np.ones((9, 9)), ask=kind)
        assert (len(found.questions), found.page) == (0, None)
    assert "nothing to ask" in caplog.text


@pytest.mark.parametrize("kind", ["outlines", "points"])
def test_answers_about_other_masks_are_refused(kind):
    given = replies(ask(ask=kind, questions=5).questions, SCENES)
    changed = {image: mask.copy() for image, mask in MASKS["careful"].items()}
    changed["field03"].flat[np.flatnonzero(changed["field03"])[0]] = 0
    flipped = {name: {image: mask[::-1] for image, mask in masks.items()} for name, masks in MASKS.items()}
    for masks in (MASKS | {"careful": changed}, flipped, {"careful": MASKS["careful"]}):
        with pytest.raises(InputError, match="about other masks"):
            ask(masks, answers=given)
    with pytest.raises(InputError, match="Leave out --ask"):
        ask(answers=given, ask="points" if kind == "outlines" else "outlines")


def test_answers_are_refused_if_the_same_masks_now_give_other_questions(answers, monkeypatch):
    monkeypatch.setattr(outlines, "UNDISPUTED", 1.0)
    with pytest.raises(InputError, match="another version"):
        ask(answers=answers)


def test_a_file_that_a_spreadsheet_saved_gives_the_same_ranking(tmp_path, answers):
    rows = [
        f'"{question}";" {reply.upper() if reply.isalpha() else reply + ",00"} ";note'
        for question, reply in answers.items()
    ]
    text = "\r\n".join(["Question;Answer;Note", *sorted(rows), ";;", "Question;Answer;", rows[0], "unanswered;;"])
    for encoding in ("utf-8-sig", "ascii"):
        (tmp_path / "saved.csv").write_text(text, encoding, newline="")
        assert ask(answers=tmp_path / "saved.csv").ranking.equals(ask(answers=answers).ranking)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace("answer", "reply"), "no column 'answer'"),
        (lambda text: text.replace(",yes", ",maybe", 1), "must be yes, no or unsure, not 'maybe'"),
        (lambda text: text.replace(",yes", ",1", 1), "must be yes, no or unsure"),
        (lambda text: re.sub(r",\d+", ",2.5", text), "must be a whole number"),
        (lambda text: re.sub(r",\d+", ",-1", text), "must be a whole number"),
        (lambda text: text.replace("o2-", "o99-"), "1 question.* damaged"),
        (lambda text: text.replace("o2-", "#REF!"), "not the id of a question"),
        (lambda text: text + text.split()[1].split(",")[0] + ",unsure\n", "two different answers"),
        (lambda text: text[:-9], "answers.csv"),
        (lambda text: "question,answer\n", "no answers"),
        (lambda text: re.sub(",(yes|no)", ",unsure", text), "no yes or no"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, answers, damage, message):
    file = write_answers(tmp_path / "answers.csv", answers)
    file.write_text(damage(file.read_text("utf-8")))
    with pytest.raises(InputError, match=message):
        ask(answers=file)


def test_the_page_names_no_method_and_no_image(answers):
    page = re.sub(r"base64,[\w+/=]+", "", ask(answers=answers).page)
    assert not [name for name in (*MASKS, *IMAGES) if name in page]
    assert "://" not in page


def test_a_picture_shows_its_object_in_colour_and_the_mark_lies_on_its_edge():
    mask = boxes(np.s_[100:110, 50:70], shape=(200, 150))
    image = np.where(mask[..., None], [200, 40, 40], [0, 0, 90]).astype(np.uint8)
    (view,) = shown(ask({"a": mask}, image, ask="outlines").page)[0]["views"]
    rows, columns = np.nonzero(pixels(view)[..., 0] > 200)
    top, left = rows.min(), columns.min()
    assert len(rows) == 200
    assert min(top, left) >= 20
    assert view["mark"] == f"M{left} {top}h20M{left} {top + 10}h20M{left} {top}v10M{left + 20} {top}v10"


def test_a_volume_shows_three_planes_through_the_object():
    mask = boxes(np.s_[2:6, 10:16, 20:28], shape=(9, 30, 40))
    views = shown(ask({"a": mask}, mask * 100, ask="outlines").page)[0]["views"]
    assert [(pixels(view) > 0).sum() for view in views] == [6 * 8, 4 * 8, 4 * 6]


def test_a_slide_is_read_once_and_then_only_where_a_question_lies(monkeypatch):
    mask = np.kron(np.arange(1, 64 * 64 + 1).reshape(64, 64), boxes(np.s_[8:24, 8:24])).astype(np.uint16)
    mask[:700, :900] = 9999  # larger than a picture
    image, read, reader = mask.astype(np.float32), {np.uint16: 0, np.float32: 0}, ArrayImage.reader

    def counting(self, *arguments):
        def count(window):
            block = reader(self, *arguments)(window)
            read[block.dtype.type] += block.size
            return block

        return count

    monkeypatch.setattr(ArrayImage, "reader", counting)
    for module in (dataset, object_collection):
        monkeypatch.setattr(module, "LARGE_PIXELS", mask.size)
    ask({"a": mask}, image, questions=3, ask="outlines")
    assert read[np.float32] < image.size / 4
    assert mask.size < read[np.uint16] < 1.3 * mask.size  # one window more settles what its values mean
    (view,) = shown(ask({"a": mask * (mask == 9999)}, image, ask="outlines").page)[0]["views"]
    assert max(pixels(view).shape) <= 640
