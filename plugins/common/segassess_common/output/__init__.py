"""An output folder whose files appear whole or not at all, and never at the cost of a user's file.

``folder`` (what a stage sees) -> ``records`` (whose each file is) -> ``plans`` (what a run may replace) ->
``moves`` (the exchange, which can be undone). ``locks`` keeps runs apart, and ``stale`` says which pages go with their
tables.
"""

from segassess_common.output.folder import OutputFolder, output_folder

__all__ = ["OutputFolder", "output_folder"]
