"""Looking at a cluster across its parts, with the caller's own rights: what is there, and why it waits."""
