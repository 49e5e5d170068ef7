import pickle

import numpy as np
import pytest

from classifuse.core.base import blocks
from classifuse.core.base.blocks import Block


@pytest.mark.parametrize("seed", range(5))
def test_edits_give_what_a_plain_array_would(monkeypatch, seed):
    monkeypatch.setattr(blocks, "PIECE_BYTES", 100)
    random = np.random.default_rng(seed)
    plain = random.normal(size=(60, 3))
    plain[::9, 1] = np.nan
    history = [(Block(plain), plain)]
    for _ in range(40):
        block, plain = history[-1]
        edit = random.integers(3)
        if edit == 0:
            keep = random.random(len(plain)) > 0.15
            history.append((block.keeping(keep), plain[keep]))
        elif edit == 1:
            rows, moved = random.choice(len(plain), 3, replace=False), plain.copy()
            moved[rows] += 1
            history.append((block.changing(rows, lambda values, _: values + 1), moved))
        else:
            more = random.normal(size=(random.integers(4, 20), 3))
            history.append((block.extended(more), np.vstack([plain, more])))
    for block, plain in history:
        np.testing.assert_array_equal(block.array, plain)
        assert block == Block(plain) == pickle.loads(pickle.dumps(block)) and hash(block) == hash(Block(plain))
        np.testing.assert_allclose(block.column_means, np.nanmean(plain, axis=0))
        np.testing.assert_array_equal(block.column_ranges, [np.nanmin(plain, axis=0), np.nanmax(plain, axis=0)])
        assert block != block.changing(np.array([len(plain) - 1]), lambda values, _: values + 1)
