"""The commands, which only wire the other folders together."""
