"""The engines that the lab can run on."""

from fogline.base.errors import match_name
from fogline.lab.engine import Engine


def engine_named(name: str) -> Engine:
    if match_name(name, ("fogline", "spring"), "engine") == "spring":
        from fogline.lab.engines.spring import SpringEngine

        return SpringEngine()
    from fogline.lab.engines.native import FoglineEngine

    return FoglineEngine()
