"""Merges several masks of one image into a consensus: of objects by majority, or of foreground by STAPLE."""
