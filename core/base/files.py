"""Reading and writing whole files, with errors that a user can act on."""

import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from .errors import ClassifuseError
from .jobs import checkpoint
from .limits import FILE_BYTES

PathLike = str | os.PathLike[str]


def read_file(path: PathLike) -> bytes:
    try:
        FILE_BYTES.check(Path(path).stat().st_size, Path(path).name)
        return Path(path).read_bytes()
    except OSError as error:
        raise ClassifuseError(f"Could not read {path}: {error.strerror}.") from error


def is_same_file(one: PathLike, other: PathLike) -> bool:
    """Whether two names lead to one file, through a link or on a disk that ignores letter case."""
    try:
        return Path(one).samefile(other)
    except OSError:
        return False


def refuse_to_overwrite(inputs: Iterable[PathLike], path: PathLike) -> None:
    if any(is_same_file(path, source) for source in inputs):
        raise ClassifuseError(f"{path} is an input, and would be overwritten. Choose another name.")


Stamp = tuple[int, int, int]


def stamp_of(path: PathLike) -> Stamp | None:
    """Something that changes whenever the file does. None if it is not there."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def write_file(path: PathLike, content: bytes | Iterable[bytes]) -> None:
    """Replace the file in one step: after any failure the earlier file is still whole.

    The draft is called .STEM.RANDOM.tmp meanwhile.
    """
    target, parts = Path(path), [content] if isinstance(content, bytes) else content
    draft = None
    try:
        if target.is_char_device() or target.is_fifo():  # such as /dev/stdout: nothing to replace
            target.write_bytes(b"".join(parts))
            return
        target = target.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise ClassifuseError(f"Could not write {path}: the file is read-only.")
        with (target.parent / f".{target.stem[:40]}.{secrets.token_hex(6)}.tmp").open("xb") as stream:
            draft = Path(stream.name)
            if target.is_file():
                shutil.copymode(target, draft)
            stream.writelines(parts)
            stream.flush()
            os.fsync(stream.fileno())
        checkpoint()
        draft.replace(target)
    except OSError as error:
        raise ClassifuseError(f"Could not write {path}: {error.strerror}. Nothing was changed.") from error
    finally:
        if draft:
            draft.unlink(missing_ok=True)
