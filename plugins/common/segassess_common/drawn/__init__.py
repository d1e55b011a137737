"""The windows that ``review --ask regions`` draws, and the way in which they come back as ground truth."""
