import json
from pathlib import Path

import pytest

from segassess.__main__ import COMMANDS, load_stage
from segassess_common.declare import OptionSet, option, options_of, record_options
from segassess_common.errors import InputError
from segassess_common.tables.comparable import refuse_unlike_options
from segassess_common.tables.format_1 import OPTION_TAGS
from segassess_common.tables.results import tagged_options


class Novel(OptionSet):
    """Matching."""

    match: str = option("any", title="Rule", help="A rule.")
    leeway: int = option(0, title="Leeway", help="No reader has heard of it.", tag="matching")
    notes: Path | None = option(None, title="Notes", help="A file.")


def recorded(options, values):
    record = {}
    record_options(record, options, values)
    return json.loads(json.dumps(record, default=str))


def test_readers_learn_of_a_new_option_from_the_record():
    records = [recorded(options_of(Novel), Novel(leeway=leeway).values()) for leeway in (1, 2)]
    with pytest.raises(InputError, match=r"different --leeway \(1, 2\)"):
        refuse_unlike_options(records)
    assert tagged_options(records[0], "path") == {"notes"}


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"review"}))  # those of format 1
def test_options_keep_the_tags_that_they_had_in_format_1(name):
    options = [each for each in load_stage(name).options if (name, each.name) != ("report", "metrics")]  # it is newer
    record = recorded(options, {declared.name: None for declared in options})
    for tag, keys in OPTION_TAGS.items():
        assert (set(keys) & record["options"].keys()) - tagged_options(record, tag) <= (
            {"gtDir"} if tag == "one_method" else set()  # where it is required, it is given in every part
        )
