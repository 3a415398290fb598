"""The TinyHold simulation; state.pxd is the place to start reading.

"Section N" in a comment refers to TinyHold's Bot API specification, which is in Czech.
docs/protocol.md covers the same facts in English, under headings with the same numbers.
"""
