"""The names under which the manual of 0.1.0 shows two modules of `reasoning_core.oracle`."""

import sys

from reasoning_core.oracle import conversion, engine

sys.modules[f"{__name__}.conversion"] = conversion
sys.modules[f"{__name__}.engine"] = engine
