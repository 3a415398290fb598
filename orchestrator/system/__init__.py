"""All that differs between operating systems: processes, timeouts, ports, locks, memory."""
