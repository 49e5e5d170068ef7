"""The scene file: versioned JSON. It is data, never code."""

import base64
import io
import math
import zlib
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from ..base.blocks import Block, TextBlock
from ..base.errors import ClassifuseError
from ..base.files import PathLike, write_file
from ..base.jobs import checkpoint
from ..base.limits import CELLS, FILE_BYTES, ROWS
from ..base.values import Frozen, Params
from .migration import migrate
from .scene import Points, Scene
from .validation import validated

FORMAT = "classifuse-scene"
VERSION = 2
SUFFIX = ".json"
LISTED = 20_000  # larger arrays are stored as compressed bytes


class _Header(msgspec.Struct):
    format: str = ""
    version: int = 0


class _File(Frozen, frozen=True):
    format: str
    version: int
    scene: Scene


class _Packed(Frozen, frozen=True):
    shape: tuple[int, ...]
    zlib: bytes


def _encode(value: Any) -> Any:
    if isinstance(value, Params):
        return dict(value)
    if isinstance(value, np.generic):
        return value.item()
    return msgspec.Raw(b"".join(_block_parts(value)))


def _block_parts(block: Block) -> Iterator[bytes]:
    if math.prod(block.shape) <= LISTED and not isinstance(block, TextBlock):
        yield msgspec.json.encode(block.array.tolist())  # NaN becomes null
        return
    yield b'{"shape":%s,"zlib":"' % msgspec.json.encode(block.shape)
    packer, packed = zlib.compressobj(1), b""
    for number, piece in enumerate(block.pieces):
        checkpoint("Packing rows", number / len(block.pieces))
        packed += packer.compress(piece.rows.data)
        whole = len(packed) // 3 * 3  # base64 takes three bytes at a time
        yield base64.b64encode(packed[:whole])
        packed = packed[whole:]
    yield base64.b64encode(packed + packer.flush()) + b'"}'


def _decode(kind: type, value: Any) -> Any:
    if kind is Params:
        return Params(msgspec.convert(value, dict[str, bool | int | float | str]))
    assert issubclass(kind, Block)
    try:
        if isinstance(value, dict):
            packed = msgspec.convert(value, _Packed)
            if not 0 < len(packed.shape) < 3 or min(packed.shape) < 1:
                raise ValueError("the shape is not that of a table")
            ROWS.check(packed.shape[0])
            CELLS.check(math.prod(packed.shape))
            dtype = np.dtype(kind.dtype)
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


def _field_parts(value: Any) -> Iterator[bytes]:
    if isinstance(value, Block):
        yield from _block_parts(value)
    elif isinstance(value, Points):
        yield from _object_parts(value, b"{", b",", b"}")
    elif isinstance(value, tuple) and value:
        yield b"[\n  %s\n ]" % b",\n  ".join(msgspec.json.encode(item, enc_hook=_encode) for item in value)
    else:
        yield msgspec.json.encode(value, enc_hook=_encode)


def _object_parts(record: Frozen, opening: bytes, separator: bytes, closing: bytes) -> Iterator[bytes]:
    for number, (name, value) in enumerate(msgspec.structs.asdict(record).items()):
        yield b'%s"%s": ' % (separator if number else opening, name.encode())
        yield from _field_parts(value)
    yield closing


def scene_parts(scene: Scene) -> Iterator[bytes]:
    """The file, a little at a time, so that a large one is never in memory whole.

    It has one line for each feature, label, view and blob, so that changes read well in a diff.
    """
    opening = b'{"format": "%s", "version": %d, "scene": {\n ' % (FORMAT.encode(), VERSION)
    return _object_parts(scene, opening, b",\n ", b"\n}}\n")


def encode_scene(scene: Scene) -> bytes:
    return b"".join(scene_parts(scene))


def decode_scene(content: bytes | str, name: str = "The text") -> Scene:
    """Read a scene from the contents of a scene file, of this format or an older one.

    Parameters
    ----------
    content : bytes or str
        The JSON.
    name : str, optional
        What to call it in an error.

    Returns
    -------
    Scene
    """
    try:
        text = content if isinstance(content, str) else content.decode("utf-8-sig")
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT or header.version < 1:
            raise ClassifuseError("it is JSON, but not a Classifuse scene.")
        if header.version > VERSION:
            raise ClassifuseError(
                f"it is from a newer Classifuse (format {header.version}; this one reads {VERSION}). Please update."
            )
        document = msgspec.json.decode(text)
        migrate(document, header.version)
        return validated(msgspec.convert(document, _File, dec_hook=_decode).scene)
    except ClassifuseError as error:
        raise ClassifuseError(f"{name} cannot be opened: {error}") from error
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise ClassifuseError(f"{name} is damaged or not a scene file: {error}.") from error


def decode_png(content: bytes, name: str) -> Scene:
    """The scene that an exported picture carries."""
    from PIL import PngImagePlugin

    PngImagePlugin.MAX_TEXT_MEMORY = FILE_BYTES.most  # imported rows are stored uncompressed
    try:
        text = PngImagePlugin.PngImageFile(io.BytesIO(content)).info.get(FORMAT)
    except (OSError, SyntaxError, ValueError) as error:
        raise ClassifuseError(f"{name} is a damaged PNG: {error}.") from error
    if text is None:
        raise ClassifuseError(
            f"{name} carries no scene. Only a PNG straight from Classifuse does, "
            "and one made from imported rows only if storing them was ticked."
        )
    return decode_scene(str(text), name)


def save_scene(scene: Scene, path: PathLike) -> None:
    """Write a scene file.

    Parameters
    ----------
    scene : Scene
        As from `load_scene`.
    path : str or path-like
        If writing fails, an earlier file of this name stays whole.
    """
    write_file(path, scene_parts(validated(scene)))
