"""Which model plays each agent. With none set, the pipeline runs without it."""

from ranking_pipeline.config.toml import Strict


class AgentSettings(Strict):
    pass
