"""The base of everything that a model file stores."""

import msgspec


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Immutable plain data. `__post_init__` checks it, whether built by hand or loaded."""
