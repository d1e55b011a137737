"""Figures: plain arrays in, a `Sheet` of marks out. Only `png` touches matplotlib."""
