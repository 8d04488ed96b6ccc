import io

import pytest

from memory_assets.sources.reading.text import decode, text_stream

WESTERN = ["é", "£5", "Zoë", "café", "I’m vegan", "Größe: 5 m²", "ÉÈÀÇ", "“quoted” – yes…", "ok\n", ""]
OTHER = ["日本語", "🙂", "Привет", "│├──┤ ✓✓ →", "a+b +AGE- ~{x~}", '<meta charset="koi8-r"> é', "\x1b[31mé"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_even_the_shortest_text_is_read_as_it_was_saved(encoding):
    texts = WESTERN + OTHER * (encoding != "cp1252")
    assert [decode(text.encode(encoding)) for text in texts] == texts
    assert [text_stream(io.BytesIO(text.encode(encoding))).read() for text in texts] == texts


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late_in_a_file(encoding):
    text = "The tide came in.\n" * 20_000 + "Coffee at the café.\n"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("start", ["The tide came in.\n" * 20_000, "a" + "é" * 200_000], ids=["ascii", "cut"])
def test_a_stream_of_utf_8_is_not_misjudged_by_its_beginning(start):
    assert text_stream(io.BytesIO(f"{start} café".encode())).read() == f"{start} café"
