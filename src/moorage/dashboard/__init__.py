"""A live, read-only page of a cluster, served to the one who started it."""
