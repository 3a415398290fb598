"""Why a game of TinyHold was won or lost. docs/explain.md describes the method."""
