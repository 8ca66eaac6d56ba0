"""Photos at the size on which the network was trained."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from course_utils import ops
from course_utils.errors import CourseError
from course_utils.ops.windows import Array
from course_utils.teaching.resnet.model import MEAN_COLOUR

PHOTO_SIZE = 224


def fit_photo(photo: ArrayLike) -> Array:
    """Return the central square of `photo`, grey or colour from 0 to 255, as (224, 224, 3)."""
    from PIL import Image, ImageOps

    image = Image.fromarray(np.clip(photo, 0, 255).round().astype(np.uint8)).convert("RGB")
    return np.array(ImageOps.fit(image, (PHOTO_SIZE, PHOTO_SIZE)), float)


def read_photo(path: str | Path) -> Array:
    """Return `fit_photo` of the image file at `path`, upright, with transparency as white.

    Raises CourseError if the file is missing or unreadable.
    """
    from PIL import Image, ImageOps

    try:
        with Image.open(Path(path).expanduser()) as original:
            image = ImageOps.exif_transpose(original)
    except FileNotFoundError:
        raise CourseError(f"There is no file {str(path)!r} in {Path.cwd()}.") from None
    except (OSError, Image.DecompressionBombError) as error:
        raise CourseError(
            f"{str(path)!r} cannot be read as a photo ({error}). Save a copy as JPEG or PNG."
        ) from None
    if image.mode.startswith("I;16"):  # `convert` would clip 16-bit grey at 255
        return fit_photo(np.asarray(image) / 257)
    background = Image.new("RGBA", image.size, "white")
    return fit_photo(np.asarray(Image.alpha_composite(background, image.convert("RGBA"))))


def move_photo(photo: ArrayLike, shift: int = 0, degrees: float = 0, zoom: float = 1) -> Array:
    """Return the colour `photo` scaled by `zoom`, turned by `degrees` and moved right by `shift`.

    Uncovered pixels get the mean colour, which normalises to 0. Raises ValueError as `ops` does.
    """
    channels = (np.asarray(photo) - MEAN_COLOUR).transpose(2, 0, 1)
    # An identity warp changes nothing, and takes as long as any other.
    if zoom != 1:
        channels = ops.zoom(channels, zoom)
    if degrees != 0:
        channels = ops.rotate(channels, degrees)
    moved = ops.shift(channels, 0, shift)
    return (moved.transpose(1, 2, 0) + MEAN_COLOUR).clip(0, 255)
