"""The errors as files for QuPath, napari and Fiji."""
