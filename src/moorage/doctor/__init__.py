"""`moorage doctor`: whether a cluster can take Moorage, whether an installation works, and a report to share."""
