"""A brand index adds its normalising model to the checks that all panel topics get."""

from collections.abc import Iterator, Sequence

from ranking_pipeline.core.config.panels import ChatModel
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.doctor import Note
from ranking_pipeline.core.home import Home
from ranking_pipeline.panel.brand_index.topic import BrandIndexSettings
from ranking_pipeline.panel.doctor import PanelDoctor
from ranking_pipeline.panel.topic import PanelTopic


class BrandIndexDoctor(PanelDoctor):
    def notes(self, home: Home, topic: PanelTopic) -> Iterator[Note]:
        yield from super().notes(home, topic)
        if topic.panel and not load_settings(home, BrandIndexSettings).normaliser.model:
            yield Note(
                "warning",
                "With no normalising model, a brand's Chinese and English names stay apart. "
                "Set `model` under [normaliser] in settings.toml.",
            )

    def models(self, home: Home, topics: Sequence[PanelTopic]) -> Iterator[tuple[str, ChatModel]]:
        yield from super().models(home, topics)
        normaliser = load_settings(home, BrandIndexSettings).normaliser
        if topics and normaliser.model:
            yield "[normaliser] in settings.toml", normaliser.serving(normaliser.model)


DOCTOR = BrandIndexDoctor()
