"""The window: screens, viewports, input and drawing."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # stdout may be someone's JSON
