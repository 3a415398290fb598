import os

import pytest

from orchestrator.system.processes import usable_cores

OLD = {"cpu/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "9900000 100000"}, 64),
        ("0::/a/b", {"a/cpu.max": "250000 100000", "a/b/cpu.max": "max 100000"}, 3),
        ("0::/a", {"b/cpu.max": "100000 100000"}, 64),
        # Docker mounts the container's own group at the top, under another name.
        ("3:cpu,cpuacct:/docker/1f\n0::/", OLD | {"cpu/cpu.cfs_quota_us": "50000"}, 1),
        ("1:cpu:/", OLD | {"cpu/cpu.cfs_quota_us": "-1"}, 64),
    ],
)
def test_a_quota_limits_the_cores_of_a_large_host(tmp_path, monkeypatch, groups, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert usable_cores(str(tmp_path)) == 64
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert usable_cores(str(tmp_path)) == cores
