"""The small picture of an example in the gallery: its first two panels, without any text."""

from msgspec.structs import replace
from PIL import Image

from classifuse.core.display.panels import panels_of
from classifuse.core.display.picture import compute_pictures
from classifuse.core.export.page import new_page
from classifuse.core.export.panel_artist import draw_panel
from classifuse.core.export.plots import set_limits
from classifuse.core.regions.grid import Viewport
from classifuse.core.scene.extent import default_extent
from classifuse.core.scene.markers import markers_of
from classifuse.core.scene.plane import frames
from classifuse.core.scene.scene import Scene
from classifuse.core.scene.settings import FigureStyle

WIDTH, HEIGHT, GAP = 320, 160, 4


def thumbnail(scene: Scene) -> Image.Image:
    scene = replace(scene, layers=replace(scene.layers, strips=False))
    panels = panels_of(scene)
    panels = [panels[0], panels[len(panels) // 2]] if len(panels) > 4 else panels[:2]
    width, planes, markers = (WIDTH + GAP) // len(panels) - GAP, frames(scene), markers_of(scene, 6)
    viewports = [Viewport(default_extent(scene, frame, width / HEIGHT), width, HEIGHT) for frame in planes]
    pictures = compute_pictures(scene, panels, viewports, markers, "thorough")
    with new_page(scene, FigureStyle(pixels=f"{WIDTH}x{HEIGHT}", width=60.0), "png") as page:
        page.figure.set_layout_engine("none")
        page.suit(1, 1)
        for index, (panel, picture) in enumerate(zip(panels, pictures)):
            axes = page.figure.add_axes((index * (width + GAP) / WIDTH, 0, width / WIDTH, 1))
            axes.set_axis_off()
            set_limits(page.style, axes, picture.viewport.extent)
            draw_panel(page, axes, panel, planes[panel.plane], picture, markers)
        return page.image().convert("RGB").quantize(128)
