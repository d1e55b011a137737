"""``segassess`` with nothing selected, compared or reported: what the measuring alone takes."""

from unittest.mock import patch

from segassess.__main__ import main

with (
    patch("segassess.steps.Run.selection"),
    patch("segassess.steps.Run.compare"),
    patch("segassess.pipeline.write", lambda dataset, tables, pages, options, output, _: output.write_tables(tables)),
    patch("segassess.summary.summary", return_value=""),
):
    main()
