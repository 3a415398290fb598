"""All that differs between operating systems: processes, memory and temporary folders."""
