import numpy as np
import pytest
from driving import pixels
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter

from classifuse.app.canvas.lettering import write

Align = Qt.AlignmentFlag


def inked(draw, ratio):
    """The first and last row and column that the text darkens."""
    image = QImage(200 * ratio, 100 * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor("white"))
    with QPainter(image) as painter:
        painter.setFont(QFont("DejaVu Sans", 10))
        draw(painter)
    dark = np.argwhere(pixels(image)[..., 1] < 128)
    return dark.min(axis=0), dark.max(axis=0)


@pytest.mark.parametrize("ratio", [1, 2])
@pytest.mark.parametrize("align", [Align.AlignBottom, Align.AlignCenter, Align.AlignTop | Align.AlignRight])
def test_kept_text_lands_where_qt_would_write_it(font, qapp, align, ratio):
    box, text, flags = (
        QRectF(20, 10, 150, 70),
        "<b>Two</b> lines, as these words are many",
        align | Qt.TextFlag.TextWordWrap,
    )
    ours = inked(lambda painter: write(painter, box, text, "black", flags), ratio)
    np.testing.assert_allclose(ours, inked(lambda painter: painter.drawText(box, flags, text), ratio), atol=1)
