"""What the project cites can be looked up: sections of the Bot API, links, and pages."""

import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = [
    "benchmarks",
    "bots",
    "core_ext",
    "docs",
    "examples",
    "notebooks",
    "orchestrator",
    "tests",
]
SUFFIXES = {".py", ".pyi", ".pyx", ".pxd", ".pxi", ".md", ".ipynb", ".js", ".mjs"}
SUFFIXES |= {".h", ".hpp", ".cpp", ".rs", ".ts", ".html", ".toml"}

NUMBER = r"\d+(?:\.\d+)?"
GAP = r"[\s#]+"  # a citation may run on into a comment's next line
IN_PROSE = re.compile(rf"\b[Ss]ections?{GAP}({NUMBER}(?:(?:,|,?{GAP}and){GAP}{NUMBER})*)")
IN_TEST_NAME = re.compile(r"\bdef test_(?:\w*section_)?((?:\d+_?|(?<=\d_)and_)+)")
IN_BRACKETS = re.compile(rf" \(({NUMBER}(?:, {NUMBER})*)\)")  # the short form of rules.md

CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)\s]+)\)")
DOCS_PATH = re.compile(r"(?<![\w/])docs/[\w/.-]+\.(?:md|json|png)(?:#[\w-]+)?")


def project_files():
    paths = [*ROOT.iterdir(), *(path for name in FOLDERS for path in (ROOT / name).rglob("*"))]
    ours = [path for path in paths if "node_modules" not in path.parts]
    return [path for path in ours if path.suffix in SUFFIXES and path != Path(__file__).resolve()]


def cited_in(text):
    names = [re.sub(r"(?<=\d)_(?=\d)", ".", name) for name in IN_TEST_NAME.findall(text)]
    return set(re.findall(NUMBER, " ".join(IN_PROSE.findall(text) + names)))


def citations():
    """Each cited number, with one of the files that cite it."""
    rules = ROOT / "docs" / "rules.md"
    in_brackets = " ".join(IN_BRACKETS.findall(rules.read_text(encoding="utf-8")))
    found = dict.fromkeys(re.findall(NUMBER, in_brackets), rules)
    for path in project_files():
        found |= dict.fromkeys(cited_in(path.read_text(encoding="utf-8")), path)
    return found


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("The limits of section 5.2.", {"5.2"}),
        ("(sections 6.2, 7, 8 and 9)", {"6.2", "7", "8", "9"}),
        ("# as in section\n    # 14", {"14"}),
        ("def test_6_2_and_14_a_unit_strikes_3_times():", {"6.2", "14"}),
        ("def test_counts_are_those_of_section_4_1(name):", {"4.1"}),
        ("def test_a_walk_ends_after_400_ticks():", set()),
    ],
)
def test_each_form_of_citation_is_found(text, numbers):
    assert cited_in(text) == numbers


def test_every_cited_section_has_a_heading_in_the_protocol_page():
    page = (ROOT / "docs" / "protocol.md").read_text(encoding="utf-8")
    headings = re.findall(rf"^#+ ({NUMBER}) ", page, re.MULTILINE)
    cited = citations()
    assert len(cited) >= 10
    assert {number: path for number, path in cited.items() if number not in headings} == {}


def prose_of(path):
    """The Markdown of a page or a notebook, without its code. Other files have none."""
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "markdown"]
        return "\n".join("".join(cell["source"]) for cell in cells)
    return CODE_BLOCK.sub("", text) if path.suffix == ".md" else ""


def anchors_of(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def references():
    """Each file that refers to another, with the file and the anchor that it names."""
    for path in project_files():
        for link in RELATIVE_LINK.findall(prose_of(path)):
            name, _, anchor = link.partition("#")
            yield path, path.parent / name if name else path, anchor
        for mention in DOCS_PATH.findall(path.read_text(encoding="utf-8")):
            name, _, anchor = mention.partition("#")
            yield path, ROOT / name, anchor


def test_every_link_and_every_named_page_exists():
    found = set(references())
    assert len(found) >= 200
    broken = [
        f"{source.relative_to(ROOT)} names {target}#{anchor}"
        for source, target, anchor in found
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert not broken, "\n".join(sorted(broken))
