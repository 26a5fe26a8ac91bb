"""What the user of the debugger is looking at: whose eyes, which units, and which overlays."""

from dataclasses import dataclass, field
from enum import StrEnum


class Layer(StrEnum):
    SIGHT = "Sight"
    HIDDEN = "Hidden"
    GHOSTS = "Ghosts"
    CHANGES = "Changes"
    MOTION = "Motion"
    PATHS = "Paths"


LAYER_TIPS = {
    Layer.SIGHT: "Sight circles\nA unit is seen once its edge touches one.",
    Layer.HIDDEN: "Hidden units\nIn the truth, outlines all that the chosen player is not sent.",
    Layer.GHOSTS: "Ghosts\nIn the truth, ties each of the chosen player's ghosts to its unit.",
    Layer.CHANGES: "Entering and leaving sight\nA green ring enters, and a red one leaves.",
    Layer.MOTION: "Motion\nThe circle that bounds each unit's last step, and where units touch.",
    Layer.PATHS: "Paths\nThe way that the pilot means to take each unit.",
}


@dataclass
class Lens:
    player: int  # whose sight the truth's overlays and the wire pane are about
    selected: tuple[int, ...] = ()  # uids
    layers: set[Layer] = field(
        default_factory=lambda: {Layer.SIGHT, Layer.HIDDEN, Layer.GHOSTS, Layer.CHANGES}
    )
    every_pane: bool = True  # or only that player's, beside the truth

    def toggle(self, layer: Layer) -> None:
        self.layers ^= {layer}
