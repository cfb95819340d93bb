import re
import subprocess
import sys

import pytest
from helpers import PAGES, ROOT

from synmotor.dataset import Settings, read_settings


def blocks(language):
    pattern = rf"```{language}\n(.*?)```"
    return [code for page in PAGES for code in re.findall(pattern, page.read_text(), re.DOTALL)]


def test_the_reference_is_current():
    page = subprocess.check_output([sys.executable, ROOT / "tools" / "reference.py"], text=True)
    assert (ROOT / "docs" / "parameters.md").read_text() == page, "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_the_settings_examples_are_read(tmp_path):
    assert blocks("toml")
    for text in blocks("toml"):
        (tmp_path / "scene.toml").write_text(text)
        assert read_settings(tmp_path / "scene.toml") != Settings()
