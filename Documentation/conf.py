# SPDX-License-Identifier: GPL-2.0
"""Sphinx settings for the manual; "make docs" builds it."""

from pathlib import Path

project = "srpt-ng"
version = release = (Path(__file__).parent.parent / "VERSION").read_text().strip()

exclude_patterns = ["ABI"]
highlight_language = "none"
html_show_copyright = False

man_pages = [
    ("srptctl", "srptctl", "configure and inspect SRP targets", [], 8),
    ("config-file", "srpt-ng.conf", "the saved configuration of SRP targets", [], 5),
]
# Options are written with two hyphens, and quotes are typed straight.
smartquotes = False
