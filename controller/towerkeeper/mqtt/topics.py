"""The names of a table's topics, and the discovery messages for Home Assistant."""

import hashlib
import re
import unicodedata
from importlib.metadata import version
from typing import Any

from towerkeeper.mqtt.events import EVENT_TYPES

# Home Assistant refuses a longer state.
LONGEST_STATE = 255


def table_id(name: str) -> str:
    """Letters, digits, `-` and `_`: all that discovery allows, and no wildcard or level of a topic.

    A name that had to change gains `_` and a hash of itself. No unchanged name has a `_`, so no two meet.
    """
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    safe = "-".join(re.findall("[a-z0-9]+", letters))
    if safe == name:
        return name
    return f"{safe or 'table'}_{hashlib.blake2s(name.encode(), digest_size=4).hexdigest()}"


def root_topic(name: str) -> str:
    return f"towerkeeper/{table_id(name)}"


def discovery(name: str, prefix: str) -> dict[str, dict[str, Any]]:
    """Each entity's topic and config. An empty prefix turns discovery off."""
    root, node = root_topic(name), f"towerkeeper_{table_id(name)}"
    release = version("towerkeeper")
    common = {
        "availability_topic": f"{root}/status",
        "state_topic": f"{root}/state",
        "device": {"identifiers": [node], "name": name, "model": "Towerkeeper", "sw_version": release},
        "origin": {"name": "Towerkeeper", "sw_version": release},
    }
    entities: dict[tuple[str, str], dict[str, Any]] = {
        ("event", "event"): {"state_topic": f"{root}/event", "event_types": EVENT_TYPES},
        ("sensor", "game"): _text("title", "mdi:dice-multiple"),
        ("sensor", "turn"): _text("turn", "mdi:account"),
        ("sensor", "prompt"): _text("prompt", "mdi:message-text"),
        ("sensor", "height"): {
            "value_template": "{{ value_json.height | default(0) }}",
            "icon": "mdi:layers",
        },
        ("binary_sensor", "playing"): _flag("value_json.game and not (value_json.over or value_json.paused)"),
        ("binary_sensor", "unsaved"): _flag("value_json.game and not value_json.saved")
        | {"device_class": "problem", "entity_category": "diagnostic"},
    }
    return {
        f"{prefix}/{platform}/{node}/{key}/config": common
        | {"name": key.capitalize(), "unique_id": f"{node}_{key}"}
        | own
        for (platform, key), own in entities.items()
        if prefix
    }


def _text(field: str, icon: str) -> dict[str, str]:
    """Names reach a template only as data. Home Assistant reads `None` as unknown."""
    template = f"{{{{ (value_json.{field} | default('None'))[:{LONGEST_STATE}] }}}}"
    return {"value_template": template, "icon": icon}


def _flag(condition: str) -> dict[str, str]:
    return {"value_template": f"{{{{ 'ON' if {condition} else 'OFF' }}}}"}
