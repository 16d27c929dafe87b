from hypothesis import given
from hypothesis import strategies as st

from cchealth.assessment.results import LinkState, PartnerLink, TrendPoint
from cchealth.environment.report import Pair
from cchealth.output.assess.partner_graph import partner_graph
from cchealth.output.env.heat_map import heat_map
from cchealth.output.html.geometry import part, plot, stack
from cchealth.syntax.invisible import display_width


def link(partner, outward=True, state=LinkState.MUTUAL):
    return PartnerLink(*(("me", partner) if outward else (partner, "me")), state, "me", "/SKILL.md", 1)


def test_bars_stay_inside_their_track():
    assert [part(1, 4), part(9, 4), part(-1, 4), part(None, 4), part(1, 0)] == [25, 100, 0, 0, 0]
    assert stack([1, 0, 2], 4) == [(0, 25), (25, 0), (25, 50)]


def test_a_trend_is_spaced_by_date():
    found = plot([TrendPoint("2026-01-01", 60), TrendPoint("2026-01-02", 75), TrendPoint("2026-01-05", 70)])
    assert (found.floor, found.ceiling) == (60, 80)
    assert [point[:2] for point in found.points] == [(0, 100), (25, 25), (100, 50)]
    assert plot([TrendPoint("2026-01-01", 100)] * 2)[:2] == (90, 100)


def test_the_heat_map_is_symmetric_and_holds_ten_skills():
    pairs = [Pair(f"a{n}", f"b{n}", "OVERLAP", (), "", 0.5) for n in range(9)]
    rows = heat_map(pairs)
    assert len(rows) == 10
    assert rows[0].cells[1] is rows[1].cells[0] is pairs[0]
    assert rows[0].cells[2] is None


@given(
    st.lists(
        st.builds(link, st.sampled_from([*"abcdefghijkl", "me"]), st.booleans(), st.sampled_from(LinkState)),
        max_size=40,
    )
)
def test_a_graph_has_at_most_9_nodes_and_12_arrows(links):
    graph = partner_graph("me", links)
    assert len({(node.x, node.y) for node in graph.nodes}) == len(graph.nodes) <= 9
    assert len(graph.nodes) - 1 <= len(graph.arrows) <= 12
    assert all(arrow.length > 20 for arrow in graph.arrows)


def test_a_crowded_graph_keeps_the_one_way_link_and_its_direction():
    graph = partner_graph("me", [*(link(f"p{n}") for n in range(20)), link("shy", False, LinkState.ONE_WAY)])
    assert (graph.nodes[1].name, graph.nodes[1].x) == ("shy", -150)
    assert (graph.arrows[0].state, graph.arrows[0].degrees) == (LinkState.ONE_WAY, 0)


@given(st.text(alphabet="ab-: 茶", max_size=60))
def test_a_label_fits_its_box(name):
    label = partner_graph(name, []).nodes[0].label
    assert len(label) <= 2
    assert all(display_width(line) <= 13 for line in label)
