"""The verdict in sentences: who leads, how sure that is, and what speaks against it."""

from markupsafe import Markup

from segassess_report.reading.standings import Duel, Standings
from segassess_report.words import code, counted, listed, number, p_value, prose, say

LEVEL_WORDS = {"pixel": "pixel", "region": "object", "histogram": "histogram"}


def metric_name(board: Standings) -> Markup:
    return say("{} {}", LEVEL_WORDS[board.level], code(board.metric))


def top_word(board: Standings) -> str:
    return "lowest" if board.better == "lower" else "highest"


def is_best(board: Standings) -> bool:
    """The leader has the best mean alone, and wins its test against every other method."""
    duels = board.duels_of(board.leader.method)
    return len(board.leaders) == 1 and bool(duels) and all(duel.won for duel in duels)


def headline(board: Standings, unit: str) -> Markup:
    """The answer in one sentence."""
    leader, metric = board.leader, metric_name(board)
    score = leader.pooled if leader.mean is None else leader.mean
    if score is None:
        return say("No image could be scored on {}.", metric)
    if len(board.rows) == 1:
        return say("{} scores {} on {}.", leader.method, number(score), metric)
    if not board.leaders:
        return say("No method leads, since {} only describes.", metric)
    if len(board.leaders) == len(board.rows):
        return say("No method leads: all score {} on {}.", number(score), metric)
    if len(board.leaders) > 1:
        return say("{} share the lead.", listed(board.leaders, 4))
    if not board.duels:
        kind = "pooled" if leader.mean is None else "mean"
        return say("{} has the {} {} {}; no tests were run.", leader.method, top_word(board), kind, metric)
    if board.too_few:
        verb = "is" if board.n_units == 1 else "are"
        return say("{} leads, but {} {} too few to call it best.", leader.method, counted(board.n_units, unit), verb)
    return _tested_headline(board)


def _tested_headline(board: Standings) -> Markup:
    leader = board.leader.method
    if is_best(board):
        return say("{} is the best method on {}.", leader, metric_name(board))
    duels = board.duels_of(leader)
    beaten = [duel.second for duel in duels if duel.won]
    if stronger := [duel.second for duel in duels if duel.lost]:
        return say("{} has the best mean, but the paired test favours {}.", leader, listed(stronger, 3))
    if not beaten:
        rivals = duels[0].second if len(duels) == 1 else "any other method"
        return say("{} leads, but cannot be separated from {}.", leader, rivals)
    level = [duel.second for duel in duels if not duel.won]
    if len(beaten) < len(level):
        return say("{} leads, but is separated only from {}.", leader, listed(beaten, 3))
    return say("{} leads, but cannot be separated from {}.", leader, listed(level, 3, "or"))


def lead(board: Standings, unit: str) -> Markup:
    """By how much, per image and pooled."""
    leader = board.leader
    if leader.mean is None:
        return _pooled(board)
    alone = len(board.leaders) <= 1
    who = say("{} scores", leader.method) if alone else "they score"
    over = f"On average over {counted(board.n_units, unit)}" if board.n_units > 1 else f"On the one {unit}"
    text = say("{}, {} {} on {}", over, who, number(leader.mean), metric_name(board))
    if alone and leader.mean_low is not None:
        text += f" (95% interval {number(leader.mean_low)} to {number(leader.mean_high)})"
    behind = next((row for row in board.rows if (row.rank or 0) > 1), None)
    if behind and behind.mean is not None:
        text += say(", {} ahead of {}", number(abs(leader.mean - behind.mean)), behind.method)
    return prose(text + ".", _pooled(board) if board.n_units > 1 or unit != "image" else "")


def _pooled(board: Standings) -> Markup:
    ahead = board.pooled_leaders()
    if not ahead:
        return Markup()
    start = f"With the {'pixels' if board.level == 'pixel' else 'objects'} of all images pooled,"
    score, methods = number(ahead[0].pooled), [row.method for row in ahead]
    if len(board.rows) == 1:
        return say("{} it scores {}.", start, score)
    if len(ahead) > 1:
        return say("{} {} are level at {}.", start, listed(methods, 4), score)
    others = [row for row in board.rows if row not in ahead and row.pooled is not None]
    if methods[0] not in board.leaders:
        return say(
            "{} {} leads instead, with {} against {}: pooling gives fuller images more weight.",
            *(start, methods[0], score, number(board.leader.pooled if others else None)),
        )
    second = min(others, key=lambda row: abs((row.pooled or 0) - (ahead[0].pooled or 0)), default=None)
    against = say(" against {} for {}", number(second.pooled), second.method) if second else ""
    if len(board.leaders) > 1:
        return say("{} {} leads, with {}{}.", start, methods[0], score, against)
    return say("{} it {}leads, with {}{}.", start, "also " * (board.leader.mean is not None), score, against)


def certainty(board: Standings, unit: str, alpha: float | None) -> list[Markup]:
    """What the tests allow one to say."""
    if len(board.rows) == 1:
        return [say("There is no other method to compare it with.")]
    if not board.duels:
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
    return [*filter(None, [prose(_friedman(board, alpha), *_separations(board, unit)), _contradictions(board, unit)])]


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


def _separations(board: Standings, unit: str) -> list[Markup]:
    leader = board.leader.method
    duels = board.duels_of(leader)
    won = [duel for duel in duels if duel.won]
    level = [duel.second for duel in duels if not duel.better]
    sentences = []
    if won:
        closest = max(won, key=lambda duel: duel.holm_p or 0)
        many = "every other method" if len(won) == len(duels) else f"{len(won)} of the others"
        rivals = listed(duel.second for duel in won) if len(won) < 3 else many
        whom = say("least clearly from {}: ", closest.second) if len(won) > 1 else ""
        sentences.append(say("{} is separated from {} ({}{}).", leader, rivals, whom, _evidence(closest)))
    if level:
        sentences.append(
            say(
                "{} cannot be separated from {}: these {}s do not show which is better, nor that they are equal.",
                *("It" if won else leader, listed(level, 6, "or"), unit),
            )
        )
    return sentences


def _evidence(duel: Duel) -> str:
    wins = counted(duel.wins or 0, "win")
    return f"{wins} to {duel.losses:,}, Wilcoxon {p_value(duel.wilcoxon_p)}, Holm {p_value(duel.holm_p)}"


def _contradictions(board: Standings, unit: str) -> Markup:
    """Where the test favours the method with the worse mean."""
    upsets = [duel.turned() for duel in board.pairs() if duel.lost]
    if not upsets:
        return Markup()
    cases = (say("{} over {} ({})", duel.first, duel.second, _evidence(duel)) for duel in upsets)
    return say(
        "The test and the means disagree: the test favours {}, although the means do not. That happens when a method "
        "wins on most {}s and loses badly on a few.",
        *(listed(cases, 3), unit),
    )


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
    duel = board.duels.get((rival.name, primary.leader.method.name))
    if not duel or board.too_few:
        return text + "."
    if not any(pair.better for pair in board.pairs()):
        return text + ", though no pair is separated on that."
    if duel.won:
        return say("{}, and on that it is separated from {} (Holm {}).", text, duel.second, p_value(duel.holm_p))
    return say("{}, though the test does not put it ahead of {} on that.", text, duel.second)


def _ordinal(place: int) -> str:
    words = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
    return words[place - 1] if place <= len(words) else f"number {place}"
