"""Units of length: what files call them, and what we do."""

PIXEL = "pixel"
UNNAMED = "unit of --spacing"  # neither the files nor --distanceUnit named it
# By symbol: the name in tables, and the length in picometres, which keeps conversions exact.
UNITS = {
    "pm": ("picometre", 1),
    "Å": ("angstrom", 10**2),
    "nm": ("nanometre", 10**3),
    "µm": ("micrometre", 10**6),
    "mm": ("millimetre", 10**9),
    "cm": ("centimetre", 10**10),
    "m": ("metre", 10**12),
}
SPELLINGS = {
    **{symbol.lower(): symbol for symbol in UNITS},
    **{
        spelling + plural: symbol
        for symbol, (name, _) in UNITS.items()
        for spelling in (name, name.replace("metre", "meter"))
        for plural in ("", "s")
    },
    # ImageJ escapes what is not ASCII, and Latin-1's µ is no UTF-8.
    **dict.fromkeys(("um", "μm", "micron", "microns", "\\u00b5m", "\ufffdm"), "µm"),
    "\\u00c5": "Å",
}


def unit_symbol(spelling: str | None) -> str:
    """Empty for what is no length, such as "pixel", and for the inches of a print resolution."""
    return SPELLINGS.get((spelling or "").strip().lower(), "")


def converted(length: float, unit: str, wanted: str) -> float:
    """A `length` without a unit stays as it is."""
    return length * UNITS[unit][1] / UNITS[wanted][1] if unit and wanted and unit != wanted else length


def unit_on_axis(name: str) -> str:
    """Such as "µm", for a value of the column ``distance_unit``."""
    return unit_symbol(name) or {PIXEL: "px", "finer pixel": "finer px"}.get(name, "spacing unit")


def unit_in_words(name: str) -> str:
    """What follows "distances are in", for a value of the column ``distance_unit``. Format 1 has "given"."""
    return "the unit of the pixel size that --spacing set" if name in (UNNAMED, "given") else f"{name}s"
