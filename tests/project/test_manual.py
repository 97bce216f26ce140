"""The README and the manual say what the programs do."""

import re
import shlex

import pytest
from support.programs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    found
    for page in PAGES
    for found in re.findall(r"^\$ (?:build/)?sqlbridge (.*--demo.*)\n((?:(?!\$ |```).*\n)+)", page.read_text(), re.M)
]


def test_links_in_the_manual_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], (
                    page.name,
                    anchor,
                )


@pytest.mark.parametrize(("arguments", "shown"), EXAMPLES, ids=[arguments[:40] for arguments, _ in EXAMPLES])
def test_an_example_on_the_demo_prints_what_is_shown(sqlbridge, arguments, shown):
    """A line of … stands for any text. The demo file's name changes with its content."""
    done = sqlbridge(*shlex.split(arguments))
    pattern = re.sub(r"demo\\-\w+", r"demo-\\w+", ".*".join(map(re.escape, shown.split("…\n"))))
    assert re.fullmatch(pattern, done.stdout + done.stderr, re.DOTALL), done.stdout + done.stderr
