"""The window: screens, viewports, input and drawing."""
