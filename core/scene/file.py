"""The scene file: versioned JSON. It is data, never code."""

import base64
import io
import math
import zlib
from typing import Any

import msgspec
import numpy as np

from .. import errors
from ..errors import ClassifuseError
from ..files import PathLike, write_file
from .scene import Part, Scene
from .validation import validated
from .values import Block, Params

FORMAT = "classifuse-scene"
VERSION = 1
SUFFIX = ".json"
LISTED = 20_000  # larger arrays are stored as compressed bytes


class _Header(msgspec.Struct):
    format: str = ""
    version: int = 0


class _File(Part, frozen=True):
    format: str
    version: int
    scene: Scene


class _Packed(Part, frozen=True):
    shape: tuple[int, ...]
    zlib: bytes


def _encode(value: Any) -> Any:
    if isinstance(value, Params):
        return dict(value)
    if isinstance(value, np.generic):
        return value.item()
    if value.array.size <= LISTED:
        return value.array.tolist()  # NaN becomes null
    return {"shape": value.array.shape, "zlib": base64.b64encode(zlib.compress(value.array, 1)).decode()}


def _decode(kind: type, value: Any) -> Any:
    if kind is Params:
        return Params(msgspec.convert(value, dict[str, bool | int | float | str]))
    try:
        if isinstance(value, dict):
            packed = msgspec.convert(value, _Packed)
            if not 0 < len(packed.shape) < 3 or min(packed.shape) < 1:
                raise ValueError("the shape is not that of a table")
            errors.ROWS.check(packed.shape[0])
            errors.CELLS.check(math.prod(packed.shape))
            dtype = np.dtype(getattr(kind, "dtype", Block.dtype))
            unpacker = zlib.decompressobj()
            content = unpacker.decompress(packed.zlib, math.prod(packed.shape) * dtype.itemsize + 1)
            if not unpacker.eof:
                raise ValueError("the packed array does not have the stated size")
            return kind(np.frombuffer(content, dtype).reshape(packed.shape))
        entry: Any = float | None if kind is Block else int
        nested = isinstance(value, list) and value and isinstance(value[0], list)
        return kind(msgspec.convert(value, list[list[entry]] if nested else list[entry]))
    except (zlib.error, OverflowError) as error:
        raise ValueError(str(error)) from error


def encode_scene(scene: Scene) -> bytes:
    """JSON with one line for each feature, label, view and blob, so that changes read well in a diff."""

    def line(value: Any) -> bytes:
        return msgspec.json.encode(value, enc_hook=_encode)

    def field(name: str, value: Any) -> bytes:
        if isinstance(value, tuple) and value:
            return b' "%s": [\n  %s\n ]' % (name.encode(), b",\n  ".join(map(line, value)))
        return b' "%s": %s' % (name.encode(), line(value))

    fields = b",\n".join(field(name, value) for name, value in msgspec.structs.asdict(scene).items())
    return b'{"format": "%s", "version": %d, "scene": {\n%s\n}}\n' % (FORMAT.encode(), VERSION, fields)


def decode_scene(content: bytes | str, name: str = "The text") -> Scene:
    try:
        text = content if isinstance(content, str) else content.decode("utf-8-sig")
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT or header.version < 1:
            raise ClassifuseError("it is JSON, but not a Classifuse scene.")
        if header.version > VERSION:
            raise ClassifuseError(
                f"it is from a newer Classifuse (format {header.version}; this one reads {VERSION}). Please update."
            )
        return validated(msgspec.json.decode(text, type=_File, dec_hook=_decode).scene)
    except ClassifuseError as error:
        raise ClassifuseError(f"{name} cannot be opened: {error}") from error
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise ClassifuseError(f"{name} is damaged or not a scene file: {error}.") from error


def decode_png(content: bytes, name: str) -> Scene:
    """The scene that an exported picture carries."""
    from PIL import PngImagePlugin

    PngImagePlugin.MAX_TEXT_MEMORY = errors.FILE_BYTES.most  # imported rows are stored uncompressed
    try:
        text = PngImagePlugin.PngImageFile(io.BytesIO(content)).info.get(FORMAT)
    except (OSError, SyntaxError, ValueError) as error:
        raise ClassifuseError(f"{name} is a damaged PNG: {error}.") from error
    if text is None:
        raise ClassifuseError(
            f"{name} carries no scene. Only a PNG straight from Classifuse does, "
            "and one of imported rows only if storing them was ticked."
        )
    return decode_scene(str(text), name)


def save_scene(scene: Scene, path: PathLike) -> None:
    """Write a scene file. If that fails, an earlier file of the same name stays whole."""
    write_file(path, encode_scene(validated(scene)))
