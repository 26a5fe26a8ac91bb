"""A small policy network that all units share, in NumPy.

One hidden layer looks at each neighbour in turn. For an enemy it gives a wish to attack, and for
any neighbour a pull towards it; the pulls add up to a wish to walk. So the network has no favourite
slot or direction, and few weights.
"""

import numpy as np

from fogline.bots.env.actions import HEADING_STEP
from fogline.bots.env.senses import ALLY, ATTACK, ENEMY, MOVE, OWN, Senses
from fogline.game.commands import DIRECTIONS

HIDDEN = 6
_OWN = [OWN.index(name) for name in ("present", "health", "reload")]
_ALLY = [ALLY.index(name) for name in ("reach", "health")]
_ENEMY = [ENEMY.index(name) for name in ("reach", "health", "in_range", "is_target", "aims_at_me")]
_FRONT = [OWN.index(name) for name in ("front_dx", "front_dy")]
_OFFSET = slice(ALLY.index("dx"), ALLY.index("dy") + 1)
_WAYS = DIRECTIONS[::HEADING_STEP].T.astype(np.float32)
_SHAPES = (
    *((len(_OWN), HIDDEN), (len(_ENEMY), HIDDEN), (HIDDEN, 2)),  # for enemies
    *((len(_OWN), HIDDEN), (len(_ALLY), HIDDEN), (HIDDEN, 1)),  # for allies
    (len(_OWN), 1),  # the pull of the front
)
_ENDS = np.cumsum([rows * columns for rows, columns in _SHAPES])
SIZE = int(_ENDS[-1])


def choose(
    weights: np.ndarray, observations: np.ndarray, masks: np.ndarray, senses: Senses
) -> np.ndarray:
    """An action for each agent. With (..., SIZE) weights, observations are (..., agents, size)."""
    parts = np.split(np.asarray(weights, np.float32), _ENDS[:-1], axis=-1)
    layers = [p.reshape(*p.shape[:-1], *shape) for p, shape in zip(parts, _SHAPES, strict=True)]
    whole, allies, enemies = senses.split(observations)
    own = whole[..., _OWN]
    on_enemies = _each_neighbour(own, enemies[..., _ENEMY], *layers[0:3])
    on_allies = _each_neighbour(own, allies[..., _ALLY], *layers[3:6])
    wish = (own @ layers[6]) * whole[..., _FRONT]
    wish += np.einsum("...k,...kd->...d", on_enemies[..., 1], enemies[..., _OFFSET])
    wish += np.einsum("...k,...kd->...d", on_allies[..., 0], allies[..., _OFFSET])
    scores = np.full(masks.shape, -1e9, np.float32)
    scores[..., MOVE:ATTACK], scores[..., ATTACK:] = wish @ _WAYS, 1 + on_enemies[..., 0]
    return np.where(masks, scores, -np.inf).argmax(axis=-1)


def _each_neighbour(
    own: np.ndarray, others: np.ndarray, by_own: np.ndarray, by_other: np.ndarray, out: np.ndarray
) -> np.ndarray:
    *lead, agents, slots, features = others.shape
    hidden = others.reshape(*lead, agents * slots, features) @ by_other
    hidden += np.repeat(own @ by_own, slots, axis=-2)
    return (np.tanh(hidden) @ out).reshape(*lead, agents, slots, out.shape[-1])
