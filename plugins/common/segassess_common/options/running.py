"""How a stage runs."""

from segassess_common.declare import OptionSet, option


class Workers(OptionSet):
    """Running."""

    workers: int | None = option(
        None, title="Workers", help="Cores to use. Default: all that this process may use.", low=1, tag="no_effect"
    )


class Seed(OptionSet):
    """Running."""

    seed: int = option(0, title="Seed", help="Seed of all random choices.", low=0)
