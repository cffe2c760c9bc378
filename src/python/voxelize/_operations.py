"""What a `Grid` can be turned into. Each method gives a new grid, where the first one is."""

from __future__ import annotations

import abc
from typing import TYPE_CHECKING, Any, Literal, cast

from numpy.typing import ArrayLike

from ._options import Length, Like, Words, words_of

if TYPE_CHECKING:
    from typing_extensions import Self


class Operations(abc.ABC):
    """Lengths are in the grid's units, or in voxels as "2vx"."""

    @abc.abstractmethod
    def _process(self, words: Words, like: Like | None = None) -> Self: ...

    @abc.abstractmethod
    def _combine(self, other: Self, words: Words) -> Self: ...

    def __or__(self, other: Self) -> Self:
        """The union. The other grid is brought to this one's kind and lattice."""
        return cast("Self", self._boolean("union", other))

    def __sub__(self, other: Self) -> Self:
        return cast("Self", self._boolean("subtract", other))

    def __and__(self, other: Self) -> Self:
        return cast("Self", self._boolean("intersect", other))

    def subtract(self, other: Self, clearance: Length = 0) -> Self:
        """As `self - other`, with the other grown by `clearance` first."""
        if not isinstance(other, Operations):
            raise TypeError(f"subtract takes a Grid, not {type(other).__name__}")
        return self._combine(other, [("subtract", ""), *words_of(clearance=clearance)])

    def close(self, length: Length) -> Self:
        """Moves the surface out and back, which seals holes and fillets."""
        return self._process(words_of(close=length))

    def open(self, length: Length) -> Self:
        """Moves the surface in and back, which rounds and removes what is thin."""
        return self._process(words_of(open=length))

    def smooth(self, length: Length) -> Self:
        """Smooths over that length, and keeps the volume."""
        return self._process(words_of(smooth=length))

    def offset(self, length: Length) -> Self:
        """Moves the surface outward, or inward if the length is negative."""
        return self._process(words_of(offset=length))

    def hollow(self, thickness: Length) -> Self:
        """Keeps only a wall this thick inside the surface."""
        return self._process(words_of(hollow=thickness))

    def invert(self) -> Self:
        """Swaps inside and outside within the grid."""
        return self._process(words_of(invert=True))

    def fill_voids(self) -> Self:
        """Fills the spaces that do not reach the grid's border."""
        return self._process(words_of(fill_voids=True))

    def keep(self, count: int | Literal["largest"] = "largest") -> Self:
        """Keeps so many of the largest face-connected pieces."""
        return self._process(words_of(keep=count))

    def resample(
        self,
        like: Like | None = None,
        *,
        resolution: ArrayLike | None = None,
        res: ArrayLike | None = None,
        voxel_size: ArrayLike | None = None,
        bounds: ArrayLike | None = None,
        pad: ArrayLike | None = None,
    ) -> Self:
        """Labels stay labels, fractions keep their sum, and level sets stay distances."""
        resolution = res if resolution is None else resolution
        return self._process(
            words_of(resolution=resolution, voxel_size=voxel_size, bounds=bounds, pad=pad), like
        )

    def to(
        self, mode: Literal["solid", "surface", "sdf", "fraction"], *, band: float | None = None
    ) -> Self:
        """The same shape as another kind of grid."""
        return self._process(words_of(mode=mode, band=band))

    def _boolean(self, name: str, other: Any) -> Any:
        return (
            self._combine(cast("Self", other), [(name, "")])
            if isinstance(other, Operations)
            else NotImplemented
        )
