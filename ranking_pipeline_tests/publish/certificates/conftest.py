from ranking_pipeline_tests.certified import home

__all__ = ["home"]
