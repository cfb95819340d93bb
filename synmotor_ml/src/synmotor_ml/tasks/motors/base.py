"""A network that says what a motor's cloud shows, and a recipe for one."""

from dataclasses import dataclass

from ...data.clouds import Cloud
from ...data.motors import Array, Integers
from ...finding import Finding
from ..base import Network, Recipe


@dataclass(frozen=True, eq=False)
class Prediction:
    """What the network was not taught is None."""

    motor_type: int | None
    screw_count: int | None
    values: Array | None
    labels: Integers | None
    finding: Finding | None = None


class MotorNetwork(Network):
    detects = False  # whether it finds the motor in a whole scene
    needs_photos = False

    def predict(self, cloud: Cloud) -> Prediction:
        raise NotImplementedError


class MotorRecipe(Recipe):
    network: MotorNetwork

    def for_validation(self, cloud: Cloud, row: int) -> Cloud:
        """The points of a validation crop that are scored."""
        return cloud
