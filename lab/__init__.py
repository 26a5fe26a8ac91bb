"""The combat-data lab: its algorithm, its engines and its store."""
