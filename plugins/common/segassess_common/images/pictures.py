"""PNG, JPEG, BMP and GIF, which can only be decoded whole."""

import dataclasses
import struct
from dataclasses import dataclass
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import BmpImagePlugin, ExifTags, GifImagePlugin, ImageFile, ImageMode, JpegImagePlugin, PngImagePlugin

from segassess_common.errors import InputError
from segassess_common.images.damage import damaged, unreadable
from segassess_common.images.image import Image, Read
from segassess_common.images.limits import check_decoded_size, check_extent
from segassess_common.images.stored import read_from

SIGNATURES: dict[bytes, type[ImageFile.ImageFile]] = {
    b"\x89PNG": PngImagePlugin.PngImageFile,
    b"\xff\xd8": JpegImagePlugin.JpegImageFile,
    b"BM": BmpImagePlugin.BmpImageFile,
    b"GIF": GifImagePlugin.GifImageFile,
}
STRETCHED = {"L;2": 85, "L;4": 17}  # Pillow spreads shallow grey over 0 to 255, which would rename the labels


@dataclass(frozen=True, kw_only=True, eq=False)
class Picture(Image):
    stored: str  # Pillow's name for the layout of a PNG's bytes; empty for other formats
    libpng: bool  # it keeps 16-bit colour and verifies checksums, but would apply a palette or a transparent value
    indexed: bool

    def reader(self, channels: tuple[int, ...], cache_bytes: int = 0) -> Read:
        with unreadable(self.source):
            pixels = imagecodecs.png_decode(Path(self.source).read_bytes()) if self.libpng else self._from_pillow()
            return read_from(pixels.reshape(*self.shape, -1), channels)

    def in_colour(self) -> Image:
        return dataclasses.replace(self, channels=3, colour=True) if self.indexed else self

    def _from_pillow(self) -> np.ndarray:
        if self.stored:
            with _open(self.source) as picture:
                picture.verify()
        with _open(self.source) as picture:
            pixels = np.asarray(picture.convert("RGBA") if self.indexed and self.colour else picture)
        if pixels.dtype == bool:
            return pixels.view(np.uint8) > 0  # Pillow's True is the byte 255
        return pixels // STRETCHED[self.stored] if self.stored in STRETCHED else pixels


def _open(source: str) -> ImageFile.ImageFile:
    """Not `PIL.Image.open`, whose limit on pixels is below the size of real masks. Ours is in `limits`."""
    with Path(source).open("rb") as file:
        start = file.read(4)
    for signature, picture_type in SIGNATURES.items():
        if start.startswith(signature):
            return picture_type(source)
    raise damaged(source, "it is not a PNG, JPEG, BMP or GIF")


def _exif_orientation(picture: ImageFile.ImageFile) -> int:
    if "exif" not in picture.info:  # to look further, Pillow would decode a PNG
        return 1
    try:
        return int(picture.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, TypeError, struct.error):  # viewers, too, pass over broken EXIF
        return 1


def open_picture(path: Path, axes: str | None) -> list[Image]:
    with _open(str(path)) as picture:
        if picture.mode == "CMYK":
            raise InputError(f"{path} is a CMYK image. Save it as RGB or grey.")
        lossy = picture.format == "JPEG"
        stored = str(picture.tile[0].args) if picture.format == "PNG" else ""
        deep_colour = ";16" in stored and not stored.startswith("I")
        plain = stored in ("L", "I;16B", "LA", "RGB", "RGBA") and "transparency" not in picture.info
        channels = 2 if stored.startswith("LA") else len(picture.getbands())
        image = Picture(
            source=str(path),
            shape=(1, picture.height, picture.width),
            dtype=np.dtype(np.uint16 if deep_colour else ImageMode.getmode(picture.mode).typestr),
            channels=channels,
            colour=channels > 1,
            lossy=lossy,
            exif_orientation=_exif_orientation(picture),
            stored=stored,
            libpng=deep_colour or (plain and not picture.info.get("interlace")),
            indexed=picture.mode == "P",
        )
        check_extent(path, image.shape)
        check_decoded_size(path, "the image", picture.height * picture.width * channels * image.dtype.itemsize)
        if getattr(picture, "is_animated", False):
            raise InputError(f"{path} is an animation. Save its frames as a TIFF stack, or one file for each.")
    return [image]
