import pytest

from gumption.evaluation.review.drawing import draw
from gumption.graph.edges import Edge
from gumption.graph.files import create_graph

THINGS = ["kettle", "walrus", "violin", "ladder", "pillow", "tractor", "lantern", "cactus"]


@pytest.fixture
def write_kb(tmp_path):
    def write(name, edges, threshold=0.5):
        with create_graph(tmp_path / name) as writer:
            writer.add(edges)
            writer.set_threshold(threshold)
        return tmp_path / name

    return write


@pytest.fixture
def rivals(write_kb):
    """Two graphs. Of each thing both say "useful", and each has a property and a place of its own."""

    def edges(quality, place):
        own = [("HasProperty", "useful"), ("HasProperty", quality), ("AtLocation", place)]
        return [Edge(thing, *each, origin="new_edge", plausibility=0.625) for thing in THINGS for each in own]

    return write_kb("alpha.kb", edges("solid", "house")), write_kb("beta.kb", edges("furious", "volcano"))


@pytest.fixture
def study(rivals, tmp_path):
    """40 items. A careful rater finds all of alpha true, and a third of beta."""
    return draw(tmp_path / "my.study", graphs=rivals)


@pytest.fixture
def careful():
    return lambda item: "false" if "furious" in item.sentence or "volcano" in item.sentence else "true"
