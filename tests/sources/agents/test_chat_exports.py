import json

import pytest

from memory_assets.sources import chatgpt, claude_ai
from tests.sources.agents.invented import (
    Reading,
    gpt_conversation,
    gpt_node,
    save,
    save_zip,
    text_block,
    web_conversation,
    web_message,
)

QUESTION = gpt_node("q", "root", "user", "Which glaze?")


@pytest.fixture
def export(tmp_path):
    return lambda *conversations: save(tmp_path / "conversations.json", json.dumps(conversations))


def test_chatgpt_zip_with_one_numbered_file_and_bare_nodes_is_read(tmp_path):
    conversations = json.dumps([gpt_conversation(QUESTION), {"id": "c2", "create_time": 1}])
    members = {"Export/Conversations-000.JSON": conversations, "shared_conversations.json": "[1]"}
    archive = save_zip(tmp_path / "export.zip", members)
    for root in (archive, tmp_path):
        reading = Reading(chatgpt.KIND, root)
        assert (reading.typed, reading.problems) == (["Which glaze?"], [])
        assert (chatgpt.KIND.detect(root), claude_ai.KIND.detect(root)) == (True, False)


def test_chatgpt_instructions_tools_and_memory_are_not_turns(export):
    conversation = gpt_conversation(
        gpt_node("a", "root", "user", "I am a potter", form="user_editable_context"),
        gpt_node("b", "a", "user", "Be brief", metadata={"is_visually_hidden_from_conversation": True}),
        gpt_node("c", "b", "user", {"content_type": "audio_transcription", "text": "Hi"}, form="multimodal_text"),
        gpt_node("d", "c", "assistant", "Is a potter", recipient="bio"),
        gpt_node("e", "d", "tool", "Saved"),
        gpt_node("f", "e", "assistant", "Celadon\ue200cite\ue202turn0\ue201 is\ue203 green【3†source】."),
    )
    reading = Reading(chatgpt.KIND, export(conversation))
    assert [event.text for event in reading.events] == ["Hi", "Celadon is green."]
    assert reading.events[0].ts.isoformat() == "2025-03-14T09:30:00+00:00"


def test_chatgpt_newer_export_withdraws_the_prompt_that_was_edited(export):
    edited = gpt_conversation(QUESTION, gpt_node("a", "q", "assistant", "Ash"), gpt_node("r", "root", "user", "Clay?"))
    reading = Reading(chatgpt.KIND, export(edited))
    assert [(event.external_id, event.withdrawn) for event in reading.events] == [("r", False), ("q", True)]


def test_chatgpt_cycles_and_missing_links_lose_nothing(export):
    cycle = gpt_conversation(gpt_node("a", "b", "user", "One"), gpt_node("b", "a", "user", "Two"), current_node=None)
    gap = gpt_conversation(QUESTION, gpt_node("z", "gone", "user", "Three"))
    reading = Reading(chatgpt.KIND, export(cycle, gap))
    assert reading.typed == ["One", "Two", "Which glaze?", "Three"]
    assert not any(event.withdrawn for event in reading.events)


def test_chatgpt_do_not_remember_is_honoured(export):
    reading = Reading(chatgpt.KIND, export(gpt_conversation(QUESTION, is_do_not_remember=True)))
    assert (reading.events, reading.skipped) == ([], {"marked do not remember": 1})


def test_claude_zip_is_detected_and_the_injected_block_left_out(tmp_path):
    content = [{"type": "injected_prompt_block", "text": "Lives in Oslo"}, text_block("Which glaze?")]
    conversation = web_conversation(
        web_message("q", "human", "Lives in Oslo Which glaze?", content=content),
        web_message("a", "assistant", '<antThinking>Hm</antThinking>Ash.<antArtifact id="x">code</antArtifact>'),
    )
    archive = save_zip(tmp_path / "data.zip", {"conversations.json": json.dumps([conversation])})
    assert (claude_ai.KIND.detect(archive), chatgpt.KIND.detect(archive)) == (True, False)
    assert [event.text for event in Reading(claude_ai.KIND, archive).events] == ["Which glaze?", "Ash."]


def test_claude_single_conversation_follows_its_current_leaf(tmp_path):
    edits = [web_message(key, "human", key, parent_message_uuid="a") for key in ("kept", "dropped")]
    conversation = web_conversation(web_message("a", "assistant", "Hi"), *edits, current_leaf_message_uuid="kept")
    reading = Reading(claude_ai.KIND, save(tmp_path / "chat.json", json.dumps(conversation, indent=2)))
    assert {event.text: event.withdrawn for event in reading.prompts} == {"kept": False, "dropped": True}


def test_claude_unknown_sender_is_reported(export):
    conversation = web_conversation(web_message("a", " Human", "Hello"), web_message("b", "guest", "Hi"))
    reading = Reading(claude_ai.KIND, export(conversation))
    assert reading.typed == ["Hello"]
    assert "unknown sender" in reading.problems[0].cause


def test_claude_manifest_is_explained(tmp_path):
    manifest = save(tmp_path / "manifest.json", json.dumps({"files": [{"name": "conversations-000.zip"}]}))
    assert claude_ai.KIND.detect(manifest)
    assert "Download the conversations zips" in Reading(claude_ai.KIND, manifest).problems[0].remedy


def test_the_other_products_export_is_named_as_the_wrong_kind(export):
    [problem] = Reading(chatgpt.KIND, export(web_conversation())).problems
    assert problem.cause == "A record is not a ChatGPT conversation."


def test_chatgpt_nodes_without_links_all_stand(export):
    nodes = (gpt_node("q", None, "user", "Which glaze?", form=None), gpt_node("a", None, "assistant", "Ash."))
    events = Reading(chatgpt.KIND, export(gpt_conversation(*nodes))).events
    assert [(event.text, event.withdrawn) for event in events] == [("Which glaze?", False), ("Ash.", False)]
