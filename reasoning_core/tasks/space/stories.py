"""The sentences and settings in stories.toml."""

from pathlib import Path

import msgspec
from msgspec import Struct


class Setting(Struct, frozen=True):
    scene: str
    unit: str
    """Its plural takes an s."""
    landmarks: tuple[str, ...]


class Stories(Struct, frozen=True):
    constructions: dict[str, tuple[str, ...]]
    walks: dict[str, tuple[str, ...]]
    settings: dict[str, Setting]
    timings: dict[str, tuple[str, ...]]
    activities: tuple[tuple[str, ...], ...]


STORIES = msgspec.toml.decode(Path(__file__).with_name("stories.toml").read_bytes(), type=Stories)
FORMS = 4
"""How many forms each sentence has."""
