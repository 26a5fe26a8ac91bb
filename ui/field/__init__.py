"""The viewport that play, watch, replay and sandbox share. All it shows comes from Views."""
