"""This method's rankings in the terminal."""

from ranking_pipeline.panel.terminal import PanelView

VIEW = PanelView()
