"""Tuxánci over UDP: the arena as a server (`hosting`, `rated`) and as a client (`joining`)."""
