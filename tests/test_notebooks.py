from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.slow

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
LIST_RAYLETS = """
import psutil
children = psutil.Process().children(True)
names = {p.pid: p.info["name"] for p in psutil.process_iter(["name"])}
print([child.pid for child in children if names.get(child.pid) == "raylet"])
"""


def execute(notebook, folder):
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.get("data") or {"text/plain": output.text} for output in outputs]
    assert "Warning" not in "".join(data["text/plain"] for data in shown)
    return {
        kind: [data[kind] for data in shown if kind in data]
        for kind in ("text/plain", "text/html", "image/png")
    }


def read(name):
    return nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_are_stored_without_outputs(path):
    assert not any(cell.get("outputs") for cell in read(path.stem).cells)


def test_first_tournament_displays_everything_and_starts_ray_once(tmp_path):
    notebook = read("1-first-tournament")
    probes = [nbformat.v4.new_code_cell(LIST_RAYLETS) for _ in range(2)]
    notebook.cells.insert(2, probes[0])
    notebook.cells.append(probes[1])
    shown = execute(notebook, tmp_path)
    after_one_run, after_two = (probe.outputs[0].text for probe in probes)
    assert after_one_run == after_two != "[]\n"
    assert sum("Elo" in page and "expert" in page for page in shown["text/html"]) >= 2
    assert sum(page.startswith("<iframe") for page in shown["text/html"]) == 1
    assert len(shown["image/png"]) == 2


def test_a_bot_from_a_cell_is_proved_better(tmp_path):
    shown = execute(read("2-write-and-improve-a-bot"), tmp_path)
    assert sum("Second is better than First" in text for text in shown["text/plain"]) == 2
    assert len(shown["image/png"]) == 2


def test_the_fault_is_found_and_mended(tmp_path):
    text = "\n".join(execute(read("3-why-does-it-lose"), tmp_path)["text/plain"])
    assert text.index("needs a farm? False") < text.index("needs a farm? True")
    assert "population-blocked: " in text
    assert "Mended is better than Mine against rush in the drill moment" in text
    assert "Nimble is better than Mended in the drill fight" in text
    assert "Nimble is better than Mine: " in text


def test_a_rule_change_is_measured_and_qualified(tmp_path):
    notebook = read("4-what-did-a-rule-change-do")
    shown = execute(notebook, tmp_path)
    assert "rests on our estimated numbers" in notebook.cells[0].source
    assert "Fights of equal cost under E: all of 1.2" in "".join(shown["text/html"])
    assert len(shown["image/png"]) == 1


def test_the_games_answer_three_questions_with_a_picture_each(tmp_path):
    shown = execute(read("6-ask-the-games"), tmp_path)
    text = "\n".join(shown["text/plain"])
    assert len(shown["image/png"]) == 3
    assert "archery, archery, archery" in text
    assert "replaced" in text
