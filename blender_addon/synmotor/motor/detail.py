"""The seeded variation beyond the attributes, so that no two motors come from one mould."""

from dataclasses import dataclass

from ..randomness import stream

HEAD_STYLES = ("pan", "cheese", "flanged")


@dataclass(frozen=True)
class Detail:
    """Lengths in cm, angles in degrees."""

    well_wall: float
    pot_wall: float
    edge_radius: float
    hub_radius: float
    hub_height: float
    ring_height: float
    cover_ribs: int
    back_ribs: int
    rib_phase: float
    rib_width: float
    plug_length: float
    plug_height: float
    pins: int
    head_style: str
    head_height: float
    arm_reach: float
    armature_slots: int
    drive_angles: tuple[float, ...]  # five cover screws, then two side screws


def draw_detail(seed: int) -> Detail:
    rng = stream("detail", seed)
    return Detail(
        well_wall=rng.uniform(0.14, 0.22),
        pot_wall=rng.uniform(0.09, 0.14),
        edge_radius=rng.uniform(0.06, 0.13),
        hub_radius=rng.uniform(0.58, 0.76),
        hub_height=rng.uniform(0.35, 0.65),
        ring_height=rng.uniform(0.12, 0.24),
        cover_ribs=int(rng.choice((0, 4, 5, 6, 8))),
        back_ribs=int(rng.integers(4, 8)),
        rib_phase=rng.uniform(0, 360),
        rib_width=rng.uniform(0.1, 0.16),
        plug_length=rng.uniform(3.1, 3.5),
        plug_height=rng.uniform(0.85, 1.15),
        pins=int(rng.integers(2, 5)),
        head_style=HEAD_STYLES[rng.integers(len(HEAD_STYLES))],
        head_height=rng.uniform(0.27, 0.33),
        arm_reach=rng.uniform(0, 1),
        armature_slots=int(rng.choice((8, 10, 12))),
        drive_angles=tuple(rng.uniform(0, 360, 7).tolist()),
    )
