"""Speed benchmarks. Where there is a peer, it is measured in the same run and gives a ratio."""
