from ranking_pipeline_tests.chat_server import ChatServer
from ranking_pipeline_tests.faults.kills import Rounds


def test_a_kill_in_each_phase_loses_nothing_and_needs_no_repair(tmp_path):
    with ChatServer() as server:
        rounds = Rounds(tmp_path, server)
        rounds.play(seed=1)
    # A command that ends before its moment comes is not killed.
    assert len(rounds.kills) >= 3
