"""How a long-running process is set up: its logs, and Python's own settings."""

import gc
import json
import logging
import sys
from asyncio import sslproto
from datetime import UTC, datetime


def tune() -> None:
    """For a process that keeps many connections and objects for a long time."""
    # Each TLS connection has a buffer of this size, 256 KiB by default, and every watch is a connection.
    sslproto.SSLProtocol.max_size = 32 * 1024
    # What is imported stays for good, and a pass leaves few cycles, so most collections would find nothing.
    gc.freeze()
    gc.set_threshold(10_000)
    # While a thread computes, the event loop waits this long after each system call. The default is 5 ms.
    sys.setswitchinterval(0.0002)


_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class JsonFormatter(logging.Formatter):
    """One JSON object per line. Fields passed as `extra` become its keys."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{key: str(value) for key, value in vars(record).items() if key not in _BUILT_IN},
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)


def configure_logs(level: str) -> None:
    # No line shows these, and to look them up takes time.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging._srcfile = None
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("moorage").setLevel(level.upper())
