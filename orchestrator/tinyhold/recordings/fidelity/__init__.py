"""Holds the simulation against recordings. `report.Fidelity` is the way in.

A recording is cut into *stints*, in each of which one unit or building does one thing. An *episode*
is a few stints in a row that show a *topic*, such as a trip to a mine. The simulation is forked
where the episode began, and the same function measures both.
"""
