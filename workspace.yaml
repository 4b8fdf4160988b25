load_from:
  - python_module: ranking_pipeline.definitions
