"""Upright rectangles on a page that has been turned level."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from literatim.imaging.ribbons import Points, Ribbon


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, ribbon: Ribbon, axes: Points) -> "Box":
        xs, ys = (axes @ ribbon.outline.T).tolist()
        return cls(min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def union(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def grown(self, across: float, down: float) -> "Box":
        return Box(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def overlap_across(self, other: "Box") -> float:
        """How far two boxes share their x. It is minus the gap, where they share none."""
        return min(self.right, other.right) - max(self.left, other.left)

    def overlap_down(self, other: "Box") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def as_ribbon(self, axes: Points) -> Ribbon:
        level = Ribbon.of_box(*self)
        return Ribbon(level.top @ axes, level.bottom @ axes)


class Placed(Protocol):
    @property
    def box(self) -> Box: ...


def box_of(things: Iterable[Placed]) -> Box:
    return Box.union(thing.box for thing in things)
