"""Fogline: a real-time strategy sandbox that cannot be map-hacked."""

import os

__version__ = "0.1.0"

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # stdout may be someone's JSON

# In a checkout the folders stand beside this one and are linked into it. Where the links are
# missing (Windows, a ZIP), look for them there.
if not os.path.isdir(os.path.join(__path__[0], "game")):
    __path__.append(os.path.dirname(__path__[0]))
