"""Python runs this as it starts. Any version must be able to read it, and come to no harm."""

import os
import sys

if sys.version_info >= (3, 10):  # noqa: UP036
    __import__("_arena_preload")
    del sys.modules["_arena_preload"]

# Step aside for the sitecustomize that would have run. If there is none, Python ignores the error.
sys.path.remove(os.path.dirname(__file__))  # noqa: PTH120
this = sys.modules.pop("sitecustomize")  # Python 2 empties a module that nothing refers to
__import__("sitecustomize")
