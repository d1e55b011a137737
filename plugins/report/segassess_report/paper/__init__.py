"""What ``--saveFigures`` writes: the page's figures, and some figures and tables that only a paper needs."""
