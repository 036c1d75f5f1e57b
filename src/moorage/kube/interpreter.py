"""Python's settings for a process that keeps many connections and objects for a long time."""

import gc
from asyncio import sslproto


def tune() -> None:
    # Each TLS connection has a buffer of this size, 256 KiB by default, and every watch is a connection.
    sslproto.SSLProtocol.max_size = 32 * 1024
    # What is imported stays for good, and a pass leaves few cycles, so most collections would find nothing.
    gc.freeze()
    gc.set_threshold(10_000)
