"""Procedural shader nodes for a material. Coordinates are the object's, in metres."""

from collections.abc import Iterator
from typing import Any

from ..motor import MotorSpec
from ..motor.materials import AGEING, DIRT, DIRT_OPACITY, DULL, RUST, Colour, Material
from .compat import node_tree

_PREFIX = "synmotor_"
Cells = tuple[float, float, float]  # of noise, in a metre along x, y and z
# Pattern -> (cells; relief in metres; change of brightness)
_PATTERNS: dict[str, tuple[Cells, float, float]] = {
    "grain": ((2500, 2500, 2500), 0.00002, 0.15),
    "drawn": ((1800, 1800, 25), 0.00001, 0.2),
    "laminated": ((15, 15, 1800), 0.00005, 0.45),
    "wound": ((1300, 1300, 20), 0.0006, 0.5),
    "stained": ((30, 30, 30), 0, 0.1),
}
_GRIME_REACH_M = 0.003


def set_ageing(obj: Any, spec: MotorSpec) -> None:
    """The shaders read these custom properties, so one material serves every motor."""
    for amount in AGEING:
        obj[_PREFIX + amount] = getattr(spec, amount)
    obj[_PREFIX + "shift"] = spec.seed % 1009 * 0.003  # each seed has its own stains
    obj.update_tag()


class _Graph:
    """Builds nodes. Inputs are sockets or constants."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree
        place = self.node("TexCoord").outputs["Object"]
        self.place = self.node("VectorMath", {0: place, 1: self.of_object("shift")}).outputs[0]

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        count = len(self.tree.nodes)
        node.location = (count // 5 * 220 - 2900, 500 - count % 5 * 280)
        for name, value in settings.items():
            setattr(node, name, value)
        self.feed(node, inputs or {})
        return node

    def feed(self, node: Any, inputs: dict[Any, Any]) -> None:
        for key, value in inputs.items():
            if hasattr(value, "is_output"):
                self.tree.links.new(value, node.inputs[key])
            else:
                node.inputs[key].default_value = value

    def of_object(self, name: str) -> Any:
        node = self.node("Attribute", attribute_type="OBJECT", attribute_name=_PREFIX + name)
        return node.outputs[2]

    def math(self, operation: str, *values: Any) -> Any:
        return self.node("Math", dict(enumerate(values)), operation=operation).outputs[0]

    def noise(self, cells: Cells, detail: float) -> Any:
        stretched = self.node("VectorMath", {0: self.place, 1: cells}, operation="MULTIPLY")
        inputs = {"Vector": stretched.outputs[0], "Scale": 1, "Detail": detail, "Roughness": 0.7}
        return self.node("TexNoise", inputs).outputs[0]

    def between(self, value: Any, start: Any, end: Any, low: Any = 0, high: Any = 1) -> Any:
        return self.node("MapRange", {0: value, 1: start, 2: end, 3: low, 4: high}).outputs[0]

    def mix(self, share: Any, a: Any, b: Any, mode: str = "MIX") -> Any:
        return self.node("MixRGB", {0: share, 1: a, 2: b}, blend_type=mode).outputs[0]

    def patches(self, noise: Any, amount: str, softness: float) -> Any:
        """1 on about that share of the surface: nowhere at 0, and everywhere at 1."""
        share = self.of_object(amount)
        # The noise is near normal about 0.5; the log-odds stand in for its quantiles.
        rest = self.math("SUBTRACT", 1.0001, share)
        odds = self.math("DIVIDE", self.math("ADD", share, 1e-9), rest)
        level = self.math("MULTIPLY_ADD", self.math("LOGARITHM", odds, 2.718), 0.038, 0.5)
        return self.between(self.math("SUBTRACT", level, noise), -softness, softness)


def _rgba(colour: Colour) -> tuple[float, ...]:
    return (*colour, 1.0)


def principled(tree: Any) -> Any:
    return next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")


def build_shader(target: Any, material: Material) -> None:
    """Fill the new Blender material `target`."""
    tree = node_tree(target)
    surface = principled(tree)
    surface.inputs["Base Color"].default_value = _rgba(material.colour)
    surface.inputs["Metallic"].default_value = material.metallic
    # The solid view has nothing to reflect, and would show metal and black plastic as blots.
    target.diffuse_color = [max(channel, 0.06) for channel in _rgba(material.colour)]
    target.metallic = 0.3 * material.metallic
    target.roughness = surface.inputs["Roughness"].default_value = material.roughness
    if material.pattern:
        graph = _Graph(tree)
        graph.feed(surface, _textured(graph, material, *_PATTERNS[material.pattern]))


def _ageing(graph: _Graph, material: Material) -> Iterator[tuple[Any, Any, float, float]]:
    """Layers from the bottom up, as (opacity, colour, metallic, roughness)."""
    if not material.outside:
        return
    streaks = graph.noise((2600, 900, 90), 2), graph.noise((110, 900, 2300), 2)
    lines = graph.between(graph.math("MINIMUM", *streaks), 0.3, 0.35, 0.6, 0.06)
    scuffs = graph.patches(graph.noise((90, 90, 90), 2), "wear", 0.05)
    scratched = [min(0.14 + 1.2 * channel, 0.9) for channel in material.colour]
    yield graph.math("MULTIPLY", lines, scuffs), (*scratched, 1.0), material.metallic, 0.55
    if material.rust:
        rust = graph.patches(graph.noise((130, 130, 100), 6), material.rust, 0.025)
        flakes = graph.between(graph.noise((700, 700, 700), 3), 0.3, 0.7, 0.35, 1.6)
        yield rust, graph.mix(1, _rgba(RUST), flakes, "MULTIPLY"), 0, DULL
    dirt = graph.patches(graph.noise((55, 55, 55), 6), "dirt", 0.09)
    yield graph.math("MULTIPLY", dirt, DIRT_OPACITY), _rgba(DIRT), 0, DULL


def _textured(
    graph: _Graph, material: Material, cells: Cells, relief: float, contrast: float
) -> dict[str, Any]:
    pattern = graph.noise(cells, 1)
    shade = graph.between(pattern, 0.3, 0.7, 1 - contrast, 1 + contrast / 2)
    colour = graph.mix(1, _rgba(material.colour), shade, "MULTIPLY")
    metallic, roughness = material.metallic, material.roughness

    for share, layer_colour, layer_metallic, layer_roughness in _ageing(graph, material):
        colour = graph.mix(share, colour, layer_colour)
        metallic = graph.between(share, 0, 1, metallic, layer_metallic)
        roughness = graph.between(share, 0, 1, roughness, layer_roughness)
    if material.recessed:
        hollows = graph.node(
            "AmbientOcclusion", {"Distance": _GRIME_REACH_M}, samples=8, only_local=True
        )
        clean = graph.between(hollows.outputs["AO"], 0.55, 0.95, 0.08, 1)
        colour = graph.mix(1, colour, clean, "MULTIPLY")
    inputs = {"Base Color": colour, "Metallic": metallic, "Roughness": roughness}
    if relief:
        bump = graph.node("Bump", {"Height": pattern, "Distance": relief, "Strength": 1})
        inputs["Normal"] = bump.outputs[0]
    return inputs


def emit(target: Any, inputs: list[str], image: Any) -> None:
    """Rewire `target` so that baking its emission writes these surface inputs to `image`."""
    graph, surface = _Graph(target.node_tree), principled(target.node_tree)
    sockets = (surface.inputs[name] for name in inputs)
    sources = [s.links[0].from_socket if s.links else s.default_value for s in sockets]
    if len(sources) > 1:
        sources = graph.node("CombineXYZ", dict(enumerate(sources))).outputs
    output = next(node for node in graph.tree.nodes if node.type == "OUTPUT_MATERIAL")
    graph.feed(output, {0: graph.node("Emission", {0: sources[0]}).outputs[0]})
    graph.tree.nodes.active = graph.node("TexImage", image=image)
