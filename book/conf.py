"""Sphinx's settings, for build.py."""

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

project = html_title = "salsalab"
root_doc = "README"
extensions = ["myst_nb", "sphinx.ext.mathjax", "sphinx-mathjax-offline"]
nb_execution_mode = "off"

# Read Markdown as Jupyter and GitHub do.
myst_enable_extensions = ["dollarmath", "amsmath", "strikethrough"]
myst_dmath_double_inline = True
myst_heading_anchors = 6
smartquotes = False
highlight_language = "none"
suppress_warnings = [
    "myst.strikethrough",  # that it works only in HTML
    "misc.highlighting_failure",  # a cell of C is not Python, and is still shown
]

html_theme = "furo"
html_theme_options = {"top_of_page_buttons": ["view"]}
pygments_style, pygments_dark_style = "default", "github-dark"
templates_path = ["templates"]
html_static_path = ["static"]
html_css_files = ["book.css"]
html_sourcelink_suffix = ""  # so that a lesson downloads as .ipynb
html_show_copyright = html_use_index = False
# A formula in a folded solution has no text around it to be measured against.
mathjax3_config = {"chtml": {"matchFontHeight": False, "scale": 1.1}}


def describe_figures(app: Sphinx, tree: nodes.document) -> None:
    """myst-nb takes a figure's width from the output's metadata, but not its alt text."""
    path = app.env.doc2path(app.env.docname)
    if path.suffix != ".ipynb":
        return
    cells, missing = nbformat.read(path, 4).cells, 0
    # Cell by cell, since a cell or its outputs may be left out of the page.
    for shown in tree.findall(nodes.container):
        if shown.get("nb_element") != "cell_code":
            continue
        outputs = cells[shown["cell_index"]].outputs
        figures = [out for out in outputs if "image/png" in out.get("data", {})]
        images = [n for n in shown.findall(nodes.image) if n.parent.get("mime_type") == "image/png"]
        for image, figure in zip(images, figures, strict=False):
            image["alt"] = figure.metadata.get("image/png", {}).get("alt", "")
            missing += not image["alt"]
    if missing:
        advice = "figures without alt text: %d. Give each a title, and run `make notebooks`."
        logging.getLogger(__name__).warning(advice, missing, location=app.env.docname)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", describe_figures)
