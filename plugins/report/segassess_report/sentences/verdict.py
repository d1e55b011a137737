"""The verdict in sentences: who leads, how sure that is, and what speaks against it."""

from markupsafe import Markup

from segassess_common.tables.scores import BLOCK, REGION, WINDOW
from segassess_report.methods import Method
from segassess_report.reading.standings import Standing, Standings
from segassess_report.sentences import annotating
from segassess_report.words import code, counted, listed, number, p_value, percent, plural, prose, say, span

LEVEL_WORDS = {"pixel": "pixel", "region": "object", "histogram": "histogram"}
MANY_METHODS = 5  # from here on, the leader's mean owes enough to luck to be worth saying so


def metric_name(board: Standings) -> Markup:
    names = [(board.level, board.metric)] if board.level else [name.split(":") for name in board.metric.split(",")]
    text = listed(say("{} {}", LEVEL_WORDS[level], code(metric)) for level, metric in names)
    if not board.level:
        text = say("the mean rank by {}", text)
    return say("{} over {} classes", text, board.n_classes) if board.n_classes > 1 else text


def top_word(board: Standings) -> str:
    return "lowest" if board.better == "lower" else "highest"


def headline(board: Standings, unit: str, ground: str = "") -> Markup:
    """The answer in one sentence. The terminal, where no paragraph follows, gives the metric's name as `ground`."""
    leader, metric, score = board.leader, ground or metric_name(board), _score(board)
    on = say(" on {}", ground) if ground else ""
    if score is None and len(board.rows) == len(board.leaders or board.rows):
        if board.n_units:
            return say("There is no mean of {}: it has no worst value to stand in for a failure.", metric)
        return say("No {} could be scored on {}.", _noun(unit), metric)
    if len(board.rows) == 1:
        return say("{} scores {} on {}.", leader.method, number(score), metric)
    if not board.leaders:
        return say("No method leads, since {} only describes.", metric)
    if len(board.leaders) == len(board.rows):
        return say("No method leads: all score {} on {}.", number(score), metric)
    if len(board.leaders) > 1:
        return say("{} share the lead{}.", listed(board.leaders, 4), on)
    if not board.tested:
        kind = "pooled" if leader.mean is None else "mean"
        return say("{} has the {} {} {}; no tests were run.", leader.method, top_word(board), kind, metric)
    if leader.best:
        return say("{} is the best method on {}.", leader.method, metric)
    return say("{} leads{}, but {}.", leader.method, on, _why_not_best(board, unit))


def _why_not_best(board: Standings, unit: str) -> str:
    if board.leader.n_omitted:
        return f"it has no result for {counted(board.leader.n_omitted, _noun(unit))}, and cannot be called best"
    if board.too_few:
        return f"{counted(board.n_units, unit)} {'is' if board.n_units == 1 else 'are'} too few to call it best"
    behind, close = _rivals(board)
    if not behind and len(close) > 1:
        return "cannot be separated from any other method"
    if 0 < len(behind) < len(close) <= 3:
        return say("is separated only from {}", listed(behind))
    return say("cannot be separated from {}", listed(close, 3, "or"))


def _noun(unit: str) -> str:
    return unit if unit in (REGION, WINDOW) else "image"


def _rivals(board: Standings) -> tuple[list[Method], list[Method]]:
    """Those that the leader is separated from, and the others."""
    rivals = board.rows[1:]
    return [row.method for row in rivals if row.behind], [row.method for row in rivals if not row.behind]


def lead(board: Standings, unit: str) -> Markup:
    """The leader's score, and by how much it leads."""
    leader = board.leader
    if leader.mean is None:
        return _pooled(board, unit)
    alone = len(board.leaders) <= 1
    who = say("{} scores", leader.method) if alone else "they score"
    over = f"On average over {counted(board.n_averaged, unit)}" if board.n_averaged > 1 else f"On the one {unit}"
    if board.unit == WINDOW:
        over = f"In the whole collection, as estimated from {counted(board.n_units, unit)} with objects"
    text = say("{}, {} {} on {}", over, who, number(leader.mean), metric_name(board))
    if alone and leader.mean_low is not None:
        text += f" (95% interval {span(leader.mean_low, leader.mean_high)})"
    behind = next((row for row in board.rows if (row.rank or 0) > 1), None)
    if behind and behind.mean is not None:
        text += say(", {} ahead of {}", number(abs(leader.mean - behind.mean)), behind.method)
    return text + "."


def pooled(board: Standings, unit: str) -> str:
    """Who leads on the pooled score, unless `lead` has said so."""
    return _pooled(board, unit) if board.leader.mean is not None and pooling_differs(board, unit) else ""


def pooling_differs(board: Standings, unit: str) -> bool:
    """Whether the pooled score is another figure than the mean."""
    return board.unit != WINDOW and (board.n_averaged != 1 or unit != "image")


def held_out(board: Standings) -> str:
    if len(board.rows) < MANY_METHODS or board.leader.held_out is None:
        return ""
    return say(
        "The best of {} means is partly luck: on held-out data, the winner scores <b>{}</b>.",
        *(len(board.rows), number(board.leader.held_out)),
    )


def _pooled(board: Standings, unit: str) -> Markup:
    ahead = board.pooled_leaders()
    if not ahead:
        return Markup()
    parts = plural(_noun(unit))
    start = f"With the {'pixels' if board.level == 'pixel' else 'objects'} of all {parts} pooled,"
    score, methods = number(ahead[0].pooled), [row.method for row in ahead]
    if len(board.rows) == 1:
        return say("{} it scores {}.", start, score)
    if len(ahead) > 1:
        return say("{} {} are level at {}.", start, listed(methods, 4), score)
    others = [row for row in board.rows if row not in ahead and row.pooled is not None]
    if methods[0] not in board.leaders:
        return say(
            "{} {} leads instead, with {} against {}: pooling gives fuller {} more weight{}.",
            *(start, methods[0], score, number(board.leader.pooled if others else None), parts),
            ", and false alarms in blank ones little" if ahead[0].n_false_alarms else "",
        )
    second = min(others, key=lambda row: abs((row.pooled or 0) - (ahead[0].pooled or 0)), default=None)
    against = say(" against {} for {}", number(second.pooled), second.method) if second else ""
    if len(board.leaders) > 1:
        return say("{} {} leads, with {}{}.", start, methods[0], score, against)
    also = "" if board.leader.mean is None else "also "
    return say("{} {} {}leads, with {}{}.", start, methods[0], also, score, against)


def certainty(board: Standings, unit: str, alpha: float | None) -> list[Markup]:
    """What the tests allow one to say."""
    if len(board.rows) == 1:
        return [say("There is no other method to compare it with.")]
    if not board.tested:
        return [
            say(
                "These figures only describe, and name no winner. For tests and intervals, run {} on these "
                "tables and give its results to the report as well.",
                code("segassess compare"),
            )
        ]
    if board.too_few:
        return [
            say(
                "With {}, no difference could reach significance at {}, however large: at least {} are needed.",
                *(counted(board.n_units, unit), significance_level(alpha), board.units_needed),
            )
        ]
    return [prose(_friedman(board, alpha), *_separations(board), _closest(board, alpha))]


def scope(board: Standings, unit: str) -> str:
    """What the claim is about, if not images like these."""
    if board.unit == BLOCK:
        more = annotating.for_new_images(board.n_cut, board.units_needed, unit) if board.units_needed else ""
        return prose(say("<strong>{}</strong>", annotating.SCOPES[BLOCK]), more)
    return annotating.SCOPES.get(board.unit, "")


def forecast(board: Standings, unit: str, margin: float | None) -> str:
    """How much more annotation would settle an open verdict."""
    if not board.tested or board.leader.n_omitted or board.leader.rank is None:
        return ""
    close = [row for row in board.rows[1:] if not row.behind]
    ends = [row.difference_high if board.better == "lower" else row.difference_low for row in close]
    reach = max(abs(end or 0) for end in ends) if ends and board.level else None
    text = annotating.forecast(
        *(board.more_units, board.n_units, BLOCK if board.unit == BLOCK else unit),
        too_few=board.too_few,
        reach=reach,
        margin=margin is not None,
    )
    return prose(text, annotating.WITHOUT_BLOCKS if text and board.too_few and unit != WINDOW else "")


def significance_level(alpha: float | None) -> str:
    """Only the record of `compare` holds it, and tables may have been copied without that."""
    return "the α given to compare" if alpha is None else f"α = {alpha:g}"


def _friedman(board: Standings, alpha: float | None) -> str:
    if board.friedman_p is None or len(board.rows) < 3:
        return ""
    if alpha is None:
        return f"Friedman’s test of an overall difference gives {p_value(board.friedman_p)}."
    finding = "The methods differ" if board.friedman_p < alpha else "No overall difference is detected"
    return f"{finding} (Friedman’s {p_value(board.friedman_p)})."


def _separations(board: Standings) -> list[Markup]:
    leader, (behind, close) = board.leader.method, _rivals(board)
    sentences = []
    if behind:
        many = f"{len(behind)} of the others" if close else "every other method"
        sentences.append(say("{} is separated from {}.", leader, listed(behind) if len(behind) < 3 else many))
    if close:
        sentences.append(
            say(
                "{} cannot be separated from {}: these data do not show which is better, nor that they are equal.",
                *("It" if behind else leader, listed(close, 6, "or")),
            )
        )
    return sentences


def _closest(board: Standings, alpha: float | None) -> str:
    """The verdict hangs on this one test."""
    rival = max(board.rows[1:], key=lambda row: row.paired_p or 0)
    ends = [rival.difference_low, rival.difference_high]
    if rival.paired_p is None or not rival.difference or None in ends or board.leader.n_omitted:
        return ""
    low, high = sorted((end or 0) * (1 if board.better == "lower" else -1) for end in ends)
    units = max(board.n_units, rival.n_units)
    p = max(rival.paired_p, 2.0 ** (1 - units))  # no permutation test can show more
    evidence = f"{interval_name(alpha)} {span(low, high)}, {p_value(p)}"
    sentence = "Its least certain lead, over {}, is {} ({})." if len(board.rows) > 2 else "Its lead over {} is {} ({})."
    return say(sentence, rival.method, number(abs(rival.difference)), evidence)


def interval_name(alpha: float | None) -> str:
    return "interval" if alpha is None else f"{100 * (1 - alpha):g}% interval"


def margin(board: Standings, size: float | None) -> str:
    """Which methods are shown to be no worse than the leader by more than --margin."""
    if len(board.rows) == 1 or board.leader.within_margin is None:
        return ""
    within = [row.method for row in board.rows[1:] if row.within_margin]
    claim = say("no worse than {} by more than {}", board.leader.method, "the margin" if size is None else f"{size:g}")
    if not within:
        return say("No other method is shown to be {}.", claim)
    rest = [row.method for row in board.rows[1:] if not row.within_margin]
    text = say("{} {} {}.", listed(within), "is" if len(within) == 1 else "are", claim)
    return prose(text, say("That is not shown for {}.", listed(rest, 6, "or")) if rest else "")


def with_interval(own: dict, name: str) -> Markup:
    """A bias from its row of the table `bias`."""
    value, low, high = (own[f"{name}_{end}"] for end in ("percent", "low", "high"))
    text = percent(None if value is None else value / 100, signed=True)
    if low is None or high is None:
        return say("{}", text)
    ends = (percent(end / 100, signed=True) for end in (low, high))
    return say('{} <span class="muted">({} to {})</span>', text, *ends)


def bias(leader: Standing, own: dict | None) -> str:
    if not own or own["count_percent"] is None:
        return ""
    area = "" if own["area_percent"] is None else say(", and their mean area by {}", with_interval(own, "area"))
    return say("With {}, your count of objects would be off by {}{}.", leader.method, with_interval(own, "count"), area)


def other_levels(primary: Standings, others: list[Standings]) -> list[Markup]:
    """Whether each other way of scoring has the same leader."""
    boards = [board for board in others if board.leaders and len(board.leaders) < len(board.rows)]
    agreeing = [board for board in boards if set(primary.leaders) & set(board.leaders)]
    sentences = [_dissent(primary, board) for board in boards if board not in agreeing]
    if agreeing and len(primary.leaders) == 1:
        scores = (say("{} ({})", metric_name(board), number(_score(board))) for board in agreeing)
        sentences.append(say("{} is also first on {}.", primary.leader.method, listed(scores)))
    if sentences and any(board.level == "histogram" for board in boards):
        sentences.append(say("Histogram scores show bias, and never pick the winner."))
    if len(agreeing) < len(boards):
        sentences.insert(0, say("<strong>The scores disagree.</strong>"))
    return sentences


def _score(board: Standings) -> float | None:
    return board.leader.pooled if board.leader.mean is None else board.leader.mean


def _dissent(primary: Standings, board: Standings) -> Markup:
    rival, place = board.leader.method, primary.of(board.leader.method)
    standing: str = ""
    if place and place.rank:
        last = place.rank == primary.rows[-1].rank and len(primary.rows) > 2
        by = "objects" if (primary.level, board.level) == ("region", "pixel") else metric_name(primary)
        standing = say(", {} by {},", "last" if last else _ordinal(place.rank), by)
    kind = "pooled" if board.leader.mean is None else "mean"
    text = say(
        "{}{} has the {} {} {} ({})", rival, standing, top_word(board), kind, metric_name(board), number(_score(board))
    )
    own = board.of(primary.leader.method)
    if not own or not board.tested or board.too_few:
        return text + "."
    if own.behind:
        return say("{}, and on that it is separated from {}.", text, own.method)
    return say("{}, though on that it is not separated from {}.", text, own.method)


def _ordinal(place: int) -> str:
    words = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
    return words[place - 1] if place <= len(words) else f"number {place}"
