import shutil
import subprocess

import pytest

from ranking_pipeline_tests.certified import command, copy_of
from ranking_pipeline_tests.faults.processes import Command
from ranking_pipeline_tests.homes import BRANDS, add_answers, ranking


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mounting = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mounting, capture_output=True).returncode:
        pytest.skip("mounting a small disk is not permitted here")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_gets_a_message_and_the_next_run_finishes(home, disk):
    home = copy_of(home, disk / "home")
    before = ranking(home, "brands")
    add_answers(home, "brands", BRANDS, day="2026-01-12", weights={"b": 9})
    filler = disk / "filler"
    for room in (0, 100_000, 1_500_000):
        filler.unlink(missing_ok=True)
        filler.write_bytes(bytes(shutil.disk_usage(disk).free - room))
        run = Command(home, "run", "brands", "--offline")
        assert run.status() == 1 and ("No space left" in run.printed or "disk is full" in run.printed), (
            run.printed
        )
        assert ranking(home, "brands") == before
    filler.unlink()
    Command(home, "run", "brands", "--offline").succeeds()
    assert ranking(home, "brands") != before
    assert command("verify", home=home).returncode == 0


def test_a_write_that_fails_half_way_leaves_the_last_warehouse_and_no_draft(home):
    warehouse = home.warehouse.read_bytes()
    for arguments in (["rebuild"], ["certify", "pizza", "Gino's"]):
        failed = Command(home, *arguments, largest_file=100_000)
        assert failed.status() == 1 and "could not be refreshed, and is as it was" in failed.printed
        assert home.warehouse.read_bytes() == warehouse and not (home.root / ".draft").exists()
    assert command("certify", "pizza", "Gino's", home=home).returncode == 0
    assert len(list(home.record.glob("certificates/*/*"))) == 4
