"""The one cache of fits and of their held-out predictions."""

from ..base.cache import Cache, Scope
from ..base.registry import PLUGINS
from ..scene.scene import Scene

MOST_BYTES = 512 << 20
MOST_SAMPLE_SETS = 4  # a drag makes a new set every frame, and only the last few can come back

FITS = Cache(MOST_BYTES, MOST_SAMPLE_SETS)


def cache_for(scene: Scene) -> Scope:
    """The part of the cache for a scene's samples."""
    return Scope(FITS, ((scene.data_key, PLUGINS.revision),))
