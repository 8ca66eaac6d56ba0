"""Bitmaps as data URLs, encoded with NumPy and zlib alone."""

import struct
import zlib
from base64 import b64encode
from collections.abc import Callable

import numpy as np

from course_utils.draw.primitives import Bitmap
from course_utils.ops.windows import Array

type BitmapEncoder = Callable[[Bitmap], str]

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_GREY, _PNG_RGB = 0, 2  # colour types
_PNG_UP_FILTER = 2  # starts a row that holds its difference from the row above, modulo 256
_MIN_PIXEL_RATIO = 2  # image pixels per CSS pixel that downsampling leaves


def build_data_url(image_format: str, content: bytes) -> str:
    """Return a URL that holds `content`, an image file in `image_format`, such as "png"."""
    return f"data:image/{image_format};base64,{b64encode(content).decode('ascii')}"


def encode_png(bitmap: Bitmap) -> str:
    """Return `bitmap` as a PNG data URL, downsampled if a screen cannot show all its pixels."""
    pixels = _downsample_axis(bitmap.pixels, 0, bitmap.height)
    pixels = _downsample_axis(pixels, 1, bitmap.width)
    height, width, _ = pixels.shape
    red, green, blue = pixels.transpose(2, 0, 1)
    is_grey = np.array_equal(red, green) and np.array_equal(red, blue)
    samples = red if is_grey else pixels.reshape(height, -1)
    rows = np.insert(samples, 0, _PNG_UP_FILTER, axis=1)
    rows[1:, 1:] -= samples[:-1]
    # On filtered rows, run-length matching is faster than the default search, and as compact.
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)
    chunks = [
        b"IHDR" + struct.pack(">2I2B3x", width, height, 8, _PNG_GREY if is_grey else _PNG_RGB),
        b"IDAT" + compressor.compress(rows.tobytes()) + compressor.flush(),
        b"IEND",
    ]
    content = b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
    return build_data_url("png", _PNG_SIGNATURE + content)


def _downsample_axis(pixels: Array, axis: int, css_length: float) -> Array:
    length = pixels.shape[axis]
    factor = int(length / max(1, css_length * _MIN_PIXEL_RATIO))
    if factor < 2:
        return pixels
    starts = np.arange(0, length, factor)
    sums = np.add.reduceat(pixels.swapaxes(0, axis), starts, dtype=np.uint32)
    means: Array = sums // np.diff(starts, append=length)[:, None, None]
    return means.astype(np.uint8).swapaxes(0, axis)
