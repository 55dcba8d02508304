"""A chart that is ready to draw, in a notebook or into a file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from . import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROW_IN = 0.22


class Size(NamedTuple):
    width_in: float = style.WIDTH_IN
    height_in: float = style.HEIGHT_IN
    margins: style.Margins = style.Margins()


class Picture(NamedTuple):
    name: str
    caption: str
    draw: Callable[[Axes], None]
    size: Size = Size()

    @property
    def file(self) -> str:
        return f"{self.name}.png"

    def plot(self, ax: Axes | None) -> Axes:
        """Draw on `ax`, or on a new pyplot figure."""
        with style.users_settings():
            ax = ax or style.notebook_figure(*self.size).add_subplot()
            self.draw(ax)
            style.add_fallback_fonts(ax.figure)
        return ax

    def png(self) -> bytes:
        """Render without pyplot."""
        with style.defaults():
            figure = style.new_figure(*self.size)
            self.draw(figure.add_subplot())
            return style.png(figure)


def size_for_rows(labels: Sequence[str], least_in: float = 2.4, **margins: float) -> Size:
    """The size of a chart that grows to fit its rows."""
    room = style.Margins(left=style.label_margin_in(labels), **margins)
    height_in = room.top + room.bottom + _ROW_IN * len(labels)
    return Size(height_in=max(height_in, least_in), margins=room)


def chosen(pictures: Sequence[Picture], name: str | None) -> Picture:
    """The picture that has this name, or the first if `name` is None."""
    for picture in pictures:
        if name in (None, picture.name):
            return picture
    names = ", ".join(picture.name for picture in pictures)
    raise ValueError(f"There is no chart {name!r}. Choose from {names}." if names else "There is nothing to draw.")
