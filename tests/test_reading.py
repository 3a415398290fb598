import pytest

from orchestrator.errors import ArenaError
from orchestrator.tinyhold import map_files, rules
from orchestrator.tuxanci import rules as tuxanci_rules

READERS = pytest.mark.parametrize(
    "read",
    [rules.load_rules, map_files.read_map_file, tuxanci_rules.load_rules],
    ids=["rules", "map", "tuxanci-rules"],
)


@READERS
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("lines", "line"),
    [
        (["{", '"a": 1', '"b": 2', "}"], 3),
        (["{", '"a": [1,],', '"b": 2', "}"], 2),
        (["", "{", "// a comment", "}"], 3),
        (["{", '"a": "open', "}"], 2),
        (["{", '"a": NaN', "}"], 2),
        (["{", '"a": tru', "}", ""], 2),
        (["\ufeff{", '"日本日本日本": 1,', "'b': 2,", *[""] * 20, "}"], 3),
        (["{}", "}", ""], 2),
        (["{", '"a": 1', "", ""], 2),
    ],
)
def test_a_syntax_error_in_json_names_its_line(tmp_path, read, ending, lines, line):
    (path := tmp_path / "mine.json").write_bytes(ending.join(lines).encode())
    with pytest.raises(ArenaError, match=rf"mine\.json: .*\(line {line}\)") as raised:
        read(path)
    assert "byte" not in str(raised.value)


@READERS
def test_endless_nesting_is_refused(tmp_path, read):
    (path := tmp_path / "mine.json").write_text("[" * 9000)
    with pytest.raises(ArenaError, match=r"mine\.json"):
        read(path)
