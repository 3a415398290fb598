"""The simulation of Tuxánci. state.pxd is the page to start from."""
