"""What an image says of the places in a cloud, looked up through the camera that took both."""

from typing import NamedTuple

from torch import Tensor
from torch.nn import functional

from ..runtime import exactly


class Painting(NamedTuple):
    maps: Tensor  # [channels, rows, columns], with 0 where nothing is known
    projection: Tensor  # [3, 4], onto the maps, whose sides run from -1 to 1

    def after(self, change: Tensor) -> "Painting":
        """For points that the 4 x 4 `change` takes to those that it was made for."""
        with exactly(change):
            return self._replace(projection=self.projection @ change)

    def at(self, points: Tensor) -> Tensor:
        """[3, N] -> [channels, N]"""
        with exactly(points):
            projected = self.projection[:, :3] @ points + self.projection[:, 3:]
            places = (projected[:2] / projected[2].clamp_min(1e-6)).clamp(-2, 2).T[None, None]
            return functional.grid_sample(self.maps[None], places, align_corners=False)[0, :, 0]
