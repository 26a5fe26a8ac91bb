"""A rated round robin that survives being killed."""
