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


def write_file(path: PathLike, content: bytes | Iterable[bytes]) -> None:
    """Replace the file in one step: after any failure the earlier file is still whole."""
    target, parts = Path(path), [content] if isinstance(content, bytes) else content
    draft = None
    try:
        if target.is_char_device() or target.is_fifo():  # such as /dev/stdout: nothing to replace
            target.write_bytes(b"".join(parts))
            return
        target = target.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise ClassifuseError(f"Could not write {path}: the file is read-only.")
        with (target.parent / f".classifuse-{secrets.token_hex(6)}.tmp").open("xb") as stream:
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
