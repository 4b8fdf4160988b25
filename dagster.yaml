# Read by `dagster dev` when DAGSTER_HOME is not set. `ranking-pipeline` keeps its own in the home's dagster/.
telemetry:
  enabled: false
nux:
  enabled: false
