"""Playing a match: a person's controls and HUD. Nothing here imports the World."""
