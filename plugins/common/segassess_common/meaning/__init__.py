"""Settles what the values of masks mean: once for each folder, before the long work.

``given`` is what the options say. ``evidence`` is what one mask shows, and ``rules`` the table that turns it into a
meaning or a refusal. ``folders`` applies them to ``samples`` of a folder; ``folder_rules`` and ``partners`` add what
only many masks, or the ground truth, show; ``settling`` does all that for a dataset. So that a mask which the sample
missed cannot be misread, ``cuts`` checks a folder's cut against each file, and the scan holds each to ``rules`` again.
"""
