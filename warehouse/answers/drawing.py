"""The look that all charts share, and how one gets into a page."""

import base64
from typing import Any

import lets_plot as gg
from markupsafe import Markup

# As in base.css, which does not reach into an image.
INK, MUTED, LINE, ACCENT = "#1b2430", "#566170", "#dde2e8", "#17558f"
FONT = "Helvetica, Arial, sans-serif"

_THEME = gg.theme_minimal() + gg.theme(
    text=gg.element_text(family=FONT, color=MUTED),
    axis_text=gg.element_text(size=12, angle=0),
    axis_title="blank",
    axis_line="blank",
    axis_ticks="blank",
    panel_grid_major=gg.element_line(color=LINE, size=1),
    plot_background="blank",
    panel_grid_minor="blank",
)


def image(description: str, width: int, height: int, *parts: Any) -> Markup:
    """A chart of these layers and scales. As an image, its labels can become neither markup nor links.

    Give it no missing value, and cut axes with `coord_cartesian`: Lets-Plot prints a line for rows that it drops.
    """
    svg = sum(parts, gg.ggplot() + gg.ggsize(width, height) + _THEME).to_svg()
    tag = Markup('<img class="chart" alt="{}" width="{}" height="{}" src="data:image/svg+xml;base64,{}">')
    return tag.format(description, width, height, base64.b64encode(svg.encode()).decode())
