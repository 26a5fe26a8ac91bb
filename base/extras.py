"""Turns a missing optional dependency into a message with the install command."""

from importlib.util import find_spec

from fogline.base.errors import FoglineError


def require(extra: str, *modules: str) -> None:
    """Call this before importing `modules`, which the extra named `extra` installs."""
    for module in modules:
        if find_spec(module) is None:
            raise FoglineError(
                f"this needs {module}, which is in the '{extra}' extra. "
                f'In the Fogline folder, run: python -m pip install ".[{extra}]"'
            )
