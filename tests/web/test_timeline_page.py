from tests.timeline.test_gists import CLOSING, GOAL, design_a_network
from tests.web.test_pages import shown


def test_the_page_gives_results_and_says_who_wrote_a_summary(home, client):
    design_a_network(home)
    home.say(*(f"Rename <b>module</b> {number}." for number in range(12)))
    home.run_stages("daily_summaries")
    path = "/timeline?since=2026-03-10&until=2026-03-10"

    page = shown(client, path, ".trail")
    assert all(part in page for part in (GOAL, CLOSING, "Isolate the gauges", "Add the subnet", "Counted and quoted"))
    assert "by a model" not in page
    assert "Rename <b>module</b>" in shown(client, path, ".trail > li:first-child li")
