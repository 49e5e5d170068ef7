"""A setting being played, as a GIF or as numbered frames."""

import io
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace
from PIL import Image

from ..base.errors import ClassifuseError
from ..base.files import PathLike, refuse_to_overwrite, write_file
from ..base.jobs import checkpoint, quietly
from ..base.limits import ANIMATION_PIXELS
from ..display.tracks import frame_seconds
from ..scene.extent import Extent
from ..scene.scene import Scene
from .page import INCH, new_page
from .plots import PanelGrid

WIDTH = 960  # in pixels, unless the style gives a size
PALETTE_FRAMES = 6
LAST_FRAME_SECONDS = 1.5


def draw_frames(
    frames: Sequence[tuple[str, Scene]], extents: Sequence[Extent] | None = None, aspect: float | None = None
) -> list[Image.Image]:
    """From each frame's caption and scene. The axes, the legend and the layout are the same in all of them."""
    captions, scenes = zip(*frames)
    style = scenes[0].figure
    style = replace(style, dpi=max(30, round(WIDTH * INCH / style.width)), transparent=False)
    images = []
    with new_page(scenes[0], style, "png") as page:
        grid = PanelGrid(page, scenes, extents, aspect)
        grid.lay_out(max(captions, key=len))
        ANIMATION_PIXELS.check(len(frames) * int(page.figure.bbox.width * page.figure.bbox.height))
        for number, (caption, scene) in enumerate(frames):
            checkpoint("Drawing frames", number / len(frames))
            with quietly():
                grid.draw(scene, caption)
                images.append(page.image().convert("RGB"))
    return images


def _gif(images: Sequence[Image.Image], seconds: float) -> bytes:
    """The frames share one palette, so that nothing flickers."""
    samples, (width, height) = images[:: len(images) // PALETTE_FRAMES + 1], images[0].size
    sheet = Image.new("RGB", (width, height * len(samples)))
    for number, image in enumerate(samples):
        sheet.paste(image, (0, number * height))
    palette = sheet.quantize(255)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    durations, stream = [1000 * seconds] * len(rest) + [1000 * max(seconds, LAST_FRAME_SECONDS)], io.BytesIO()
    first.save(stream, "gif", save_all=True, append_images=rest, duration=durations if rest else durations[0], loop=0)
    return stream.getvalue()


def frame_paths(path: PathLike, n_frames: int) -> list[Path]:
    """NAME.gif is one file. NAME.png stands for NAME-001.png, NAME-002.png and so on."""
    path = Path(path)
    if path.suffix.lower() == ".gif":
        return [path]
    return [path.with_name(f"{path.stem}-{number:03}.png") for number in range(1, n_frames + 1)]


def write_animation(
    frames: Sequence[tuple[str, Scene]],
    outputs: Sequence[PathLike],
    inputs: Sequence[PathLike] = (),
    extents: Sequence[Extent] | None = None,
    aspect: float | None = None,
) -> None:
    """Draw the frames once, and write them under each name. The names are checked before anything is drawn."""
    for path in outputs:
        _check_name(path, len(frames), inputs)
    images = draw_frames(frames, extents, aspect)
    for path in outputs:
        _write(images, path)


def _check_name(path: PathLike, n_frames: int, inputs: Sequence[PathLike]) -> None:
    paths, following = frame_paths(path, n_frames), frame_paths(path, n_frames + 1)[-1]
    if following not in paths and following.exists():
        raise ClassifuseError(
            f"{following} would pass for a further frame. Remove the old frames, or use another name."
        )
    for own in paths:
        refuse_to_overwrite(inputs, own)


def _write(images: Sequence[Image.Image], path: PathLike) -> None:
    paths = frame_paths(path, len(images))
    if paths == [Path(path)]:
        write_file(path, _gif(images, frame_seconds(len(images))))
        return
    for own, image in zip(paths, images):
        stream = io.BytesIO()
        image.save(stream, "png", compress_level=3)
        write_file(own, stream.getvalue())
