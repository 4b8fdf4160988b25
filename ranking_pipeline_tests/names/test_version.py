import subprocess
import sys

import pytest

from ranking_pipeline.names import fingerprint, version


@pytest.mark.parametrize("library", ["wordfreq", "opencc"])
def test_another_release_of_a_library_changes_the_fingerprint(library, monkeypatch):
    before, installed = fingerprint(), version.version
    monkeypatch.setattr(version, "version", lambda name: "0" if name == library else installed(name))
    assert fingerprint.__wrapped__() != before


def test_the_fingerprint_loads_no_library_data():
    code = (
        "import sys; from ranking_pipeline.names import fingerprint; print(fingerprint());"
        "assert not {'wordfreq', 'opencc'} & set(sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == fingerprint()
