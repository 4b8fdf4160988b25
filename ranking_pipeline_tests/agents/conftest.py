import pytest

from ranking_pipeline_tests.agents.players import honest
from ranking_pipeline_tests.chat_server import ChatServer


@pytest.fixture
def server():
    with ChatServer() as server:
        server.default = honest()
        yield server
