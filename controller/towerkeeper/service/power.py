"""Internal: shutting the computer down from inside the sandbox."""

import logging
import os
from pathlib import Path

log = logging.getLogger(__name__)


def power_off() -> bool:
    """Asks for a shutdown, and says whether there was anyone to ask.

    The service has no privileges. It leaves a file, which towerkeeper-poweroff.path watches as root;
    systemd then stops the service in the ordinary way.
    """
    request = os.environ.get("TOWERKEEPER_POWER_OFF_FILE")
    if not request:
        log.warning("Not shutting down: only the installed service may do that.")
        return False
    try:
        Path(request).touch()
    except OSError as error:
        log.error("Cannot ask for a shutdown: %s: %s.", request, error.strerror)
        return False
    log.info("Shutting down.")
    return True
