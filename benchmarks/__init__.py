"""Speed and size, against a floor or a peer. Run by `make bench`; docs/performance.md has the method."""
