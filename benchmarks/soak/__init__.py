"""Slurm jobs, MiniClusters and reservations in a sandbox, while one thing after another is killed."""
