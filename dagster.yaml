# For `dagster dev -w workspace.yaml` without DAGSTER_HOME. `memory up` uses the instance inside the home.
telemetry:
  enabled: false
nux:
  enabled: false
