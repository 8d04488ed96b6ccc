from datetime import date, timedelta

import dagster as dg
import pytest

from memory_assets.defs import build_definitions
from memory_assets.defs.partitions import RANGE_END, RANGE_START
from memory_assets.defs.runner import open_instance
from memory_assets.errors import StoreError
from memory_assets.store.sql_models import sql_models, tables_behind
from memory_assets.sync.graph import UPSTREAM, needed_for

LEEDS, CATS = "I live in Leeds.", "I am allergic to cats."


def materialize(home, instance, name, **options):
    definitions = build_definitions(home.store)
    assets = [*definitions.assets, *definitions.asset_checks]
    keys = [key for asset in definitions.assets for key in asset.keys if key.to_user_string().startswith(name)]
    return dg.materialize(assets, selection=keys, resources=definitions.resources, instance=instance, **options)


def tick(home, instance, sensor):
    definitions = build_definitions(home.store)
    with dg.build_sensor_context(
        instance=instance, definitions=definitions, resources=definitions.resources
    ) as context:
        return definitions.resolve_sensor_def(sensor).evaluate_tick(context)


def test_the_definitions_load_and_every_asset_is_described(home):
    definitions = build_definitions(home.store)
    dg.Definitions.validate_loadable(definitions)
    specs = {spec.key.to_user_string(): spec for spec in definitions.resolve_all_asset_specs()}
    assert {name.partition("/")[0] for name in specs} == set(UPSTREAM)
    assert all(spec.description for spec in specs.values())
    assert specs["facets/self_preference"].metadata["prompt"] == "self-preference-extraction-v1"
    assert dg.AssetKey(["facets", "decision"]) in {dep.asset_key for dep in specs["memory_queue"].deps}


@pytest.mark.parametrize(("asset", "model"), [("thread_chunks", "stg_message_chunks"), ("memory_queue", "stg_claims")])
def test_the_graph_holds_what_the_sql_refs_read(asset, model):
    writers = {"event_log": "raw_events", "facets": "facets", "analysis_runs": "facets"}
    read = {writers[table] for table in tables_behind(model) if table in writers}
    assert read
    assert read <= needed_for(asset)
    assert sql_models()[model].description


def test_materializing_every_asset_by_hand_publishes_nothing_pending(home):
    home.say(LEEDS, CATS)
    home.run_stages("source_files")
    home.memory.remember("I take the train to work.")
    keys = (
        {"memory_files": "user"}
        | dict.fromkeys(
            ("raw_events", "thread_chunks", "daily_chunks", "keyword_index", "checkpoints", "facets", "embeddings"),
            "2026-03-10",
        )
        | dict.fromkeys(("daily_summaries", "weekly_summaries"), "2026-03-10")
    )
    with dg.DagsterInstance.ephemeral() as instance:
        results = {name: materialize(home, instance, name, partition_key=keys.get(name)) for name in UPSTREAM}
    assert home.pending() == [CATS, LEEDS]
    assert "train" in home.published()
    assert "Leeds" not in home.published()
    assert [hit.text for hit in home.memory.search("Leeds train", kinds=["memory"]).hits] == [
        "I take the train to work."
    ]
    (stored,) = results["raw_events"].asset_materializations_for_node("raw_events")
    assert stored.metadata["dagster/row_count"].value == 3
    assert "locator" in [column.name for column in stored.metadata["dagster/column_schema"].value.columns]
    assert [check.passed for check in results["approved_memories"].get_asset_check_evaluations()] == [True]


def test_a_range_is_one_run_and_limits_the_work(home):
    for day in range(9, 14):
        home.say("hello", ts=f"2026-03-{day:02}T12:00:00Z")
    home.run_stages("source_files")
    with dg.DagsterInstance.ephemeral() as instance:
        materialize(home, instance, "raw_events", tags={RANGE_START: "2026-03-10", RANGE_END: "2026-03-12"})
        assert len(instance.get_materialized_partitions(dg.AssetKey("raw_events"))) == 3
    assert home.column("select day(day) from events order by 1") == [10, 11, 12]


def test_the_blocking_check_stops_a_memory_without_evidence(home):
    home.memory.remember(LEEDS)
    with home.store.write() as db:
        db.execute("update decisions set quote = 'never said'")
    with pytest.raises(StoreError, match="have_approval_and_evidence"):
        home.memory.publish()
    assert "Leeds" not in home.published()


def test_each_sensor_requests_only_what_changed(home):
    note = home.note("2026-03-10.md", LEEDS)
    home.run_stages(index=True)
    with dg.DagsterInstance.ephemeral() as instance:
        assert not tick(home, instance, "source_sensor").run_requests
        assert not tick(home, instance, "approval_sensor").run_requests

        home.memory.approve(home.find("Leeds").id)
        assert [r.job_name for r in tick(home, instance, "approval_sensor").run_requests] == ["publish_job"]
        home.run_stages(index=True)

        note.write_text(CATS)
        assert [r.job_name for r in tick(home, instance, "source_sensor").run_requests] == ["scan_job"]
        home.run_stages("source_files")
        (request,) = tick(home, instance, "source_sensor").run_requests
        assert request.job_name == "days_job"
        assert request.tags[RANGE_START] == request.tags[RANGE_END] == str(home.store.today())


def test_a_long_history_is_usable_first_and_reported_later(home):
    days = [date(2024, 1, 1) + timedelta(30 * n) for n in range(12)]
    for day in days:
        home.say(LEEDS, ts=f"{day}T12:00:00Z")
    assert home.memory.sync(until="memory_queue").pending == 1
    assert home.memory.status().unreported_days == 12
    home.memory.report_history()
    with open_instance(home.store) as instance:
        assert instance.get_materialized_partitions(dg.AssetKey(["facets", "fact"])) == set(map(str, days))
        assert {run.job_name for run in instance.get_runs()} == {"scan_job", "import_history", "queue_job"}
    assert home.memory.status().unreported_days == 0


def test_from_to_and_until_leave_the_rest_for_later(home):
    home.say(LEEDS, ts="2026-03-01T12:00:00Z")
    home.say(CATS, ts="2026-03-10T12:00:00Z")
    home.memory.sync(first=date(2026, 3, 5), last=date(2026, 3, 15), until="thread_chunks")
    assert (home.column("select text from events"), home.column("select id from facets")) == ([CATS], [])
    home.run_stages()
    assert home.pending() == [CATS, LEEDS]
