"""The table of pairs follows the texts, at the cost of the new ones."""

from random import Random

from benchmarks.pairs import HELD_OUT, count_outcomes
from memory_assets.review.pairs import comparison
from memory_assets.review.pairs.comparison import compare_new_texts
from memory_assets.review.typed_text import propose

PORTS = [f"The {name} runs on port {port}." for name in ("proxy", "wiki", "worker") for port in (81, 82, 83, 84)]


def offer(home, texts):
    with home.store.write():
        for text in texts:
            propose(home.store, text, origin="api", author="test", locator="test", scope="user")
    compare_new_texts(home.store)


def tables(home):
    return [home.memory.sql(f"select * from {name} order by all") for name in ("wordings", "pairs")]


def test_texts_that_come_and_go_leave_what_one_pass_would(home):
    texts = Random(1).sample(PORTS, len(PORTS))
    for start in range(0, len(texts), 4):
        offer(home, texts[start : start + 4])
    with home.store.write() as db:
        db.execute("delete from proposals where text in $texts", texts=texts[:2])
    compare_new_texts(home.store)
    stepwise = tables(home)
    with home.store.write() as db:
        db.execute("delete from wordings; delete from pairs")
    compare_new_texts(home.store)
    assert tables(home) == stepwise
    assert {"replaces", "different"} < {pair["verdict"] for pair in stepwise[1]}


def test_only_a_new_close_pair_is_judged(home, monkeypatch):
    offer(home, PORTS[:2])
    judged, judge = [], comparison.judge
    monkeypatch.setattr(comparison, "judge", lambda *pair: judged.append(set(pair)) or judge(*pair))
    offer(home, ["I am allergic to cats.", PORTS[2]])
    assert sorted(sorted(pair) for pair in judged if len(pair) > 1) == [[PORTS[0], PORTS[2]], [PORTS[1], PORTS[2]]]


def test_no_held_out_claim_is_wrongly_folded_and_most_updates_are_seen(tmp_path):
    counts = count_outcomes(HELD_OUT.read_text("utf-8").splitlines()[::5], tmp_path)
    assert [label for label, found in counts.items() if found["folded"]] == ["same"]
    assert counts["replaces"]["replaces"] >= 0.7 * counts["replaces"].total()
