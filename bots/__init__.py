"""The Bot API, the built-in bots, duels, tournaments and learning environments."""
