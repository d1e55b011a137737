"""The wording that the page, the methods paragraph and the terminal share."""
