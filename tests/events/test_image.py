from exported_calls import Export, raw_rows
from image_calls import assert_same_bits

from tests.events.streams import stream


def test_an_image_detects_as_the_export_does(slimelm, tmp_path, events):
    for name in ("m.h", "m.slm"):
        slimelm("export", events / "m.json", "-o", name, "--precision", "int8")
    rows = raw_rows(events / "m.json", stream(1))[:700]
    assert assert_same_bits(slimelm, tmp_path / "m.slm", Export(tmp_path / "m.h"), rows) > 1
