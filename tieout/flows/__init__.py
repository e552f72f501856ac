"""Prefect flows, one file each. They hold order and fan-out; the steps are in `tasks`."""

import os

# Both libraries report usage by default, and read these when they are imported.
for _switch in (
    "PREFECT_SERVER_ANALYTICS_ENABLED",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY",
    "GX_ANALYTICS_ENABLED",
):
    os.environ.setdefault(_switch, "false")
os.environ.setdefault("DO_NOT_TRACK", "1")
