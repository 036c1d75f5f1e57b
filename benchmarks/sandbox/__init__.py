"""Times what users wait for on real pods. Run by `make bench-sandbox`."""
