"""The chart of shares as a page holds it: inline, with points that lead to their lines."""

from xml.etree import ElementTree

from markupsafe import Markup

from sense_tagger.report.share_chart import Link, chart_files
from sense_tagger.report.share_sentences import Words

_XLINK = "{http://www.w3.org/1999/xlink}href"


def inline_chart(words: Words, link: Link) -> Markup:
    """With its styles as attributes, since the page's policy allows only its own style sheet."""
    root = ElementTree.fromstring(chart_files(words, [".svg"], link)[".svg"])
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
        node[:] = [each for each in node if not each.tag.endswith(("}metadata", "}style"))]
        for name, _, value in (x.partition(":") for x in node.attrib.pop("style", "").split(";")):
            if value:
                node.set(name.strip(), value.strip())
        if address := node.attrib.pop(_XLINK, None):
            node.set("href", address)
        if node.tag == "g":
            # Two charts would number their parts alike.
            node.attrib.pop("id", None)
        if node.tag == "a":
            # The table has the same links, with names that a screen reader can say.
            node.attrib = {"href": address or "", "class": "to-lines", "tabindex": "-1"}
    root.attrib = {
        "viewBox": root.attrib["viewBox"],
        "role": "img",
        "aria-label": "Chart of the shares. The table has the figures.",
    }
    return Markup(ElementTree.tostring(root, encoding="unicode"))
