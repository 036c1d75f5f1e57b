"""The Helm chart, generated from the objects that `moorage manifests` prints."""
