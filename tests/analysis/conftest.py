import pytest

from tests.browser import browser, page  # noqa: F401
from tests.tabs import any_browser, tab  # noqa: F401


@pytest.fixture
def awkward_names():
    return [
        *("v6\\", 'a "b"', "x/y", "<b>", "$a_$", "São Tomé", "NA", "007", "=1+1"),
        *("[red]x[/]", "日本", "_hidden", "{{ 7 * 7 }}"),
    ]
