"""Clusters as the upstream operators leave them. Nothing here comes from Moorage's builders or models."""
