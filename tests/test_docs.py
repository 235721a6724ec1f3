"""The manual's links lead somewhere, and its config examples are valid."""

import re
from pathlib import Path

import pytest

from sidecar.config.validate import parse_org_file, parse_user_file

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_its_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    assert page == PAGES[0] or f"(docs/{page.name})" in prose(PAGES[0]), "The README does not list it."


def test_its_config_examples_are_valid(page):
    examples = re.findall(r"```toml( org)?\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    for is_org, example in examples:
        assert (parse_org_file if is_org else parse_user_file)(page, example.encode())
