"""What two or more stages of segassess need."""

__version__ = "0.2.0"
