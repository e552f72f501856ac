# prefect work-pool create tieout --type process
# prefect deploy --all
# prefect worker start --pool tieout
#
# The desk, the identity and every key come from the worker's environment. Put none of them here:
# Prefect stores all that this file holds. See docs/schedule.md.
name: tieout

# The flows are imported from the Tieout that is installed beside the worker, so there is nothing to pull.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

definitions:
  work_pool: &pool
    name: tieout
    job_variables:
      env:
        DO_NOT_TRACK: "1"
        PREFECT_SERVER_ANALYTICS_ENABLED: "false"
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"

deployments:
  - name: nightly
    description: Sweep the desk's watchlist once for each session, and send the morning note.
    entrypoint: tieout.flows.nightly.nightly
    work_pool: *pool
    # Change the cron and sweep_at together. A late run finds its session from sweep_at.
    schedules:
      - cron: 30 22 * * 1-5
        timezone: America/New_York
    parameters:
      options:
        sweep_at: "22:30"

  - name: sweep
    description: Sweep any names, as of any day, on request.
    entrypoint: tieout.flows.sweep.sweep
    work_pool: *pool

  - name: before-the-open
    description: Write the previews, results notes and follow-ups that are due, and send them.
    entrypoint: tieout.flows.earnings.earnings
    work_pool: *pool
    schedules:
      - cron: 45 8 * * 1-5
        timezone: America/New_York
    parameters:
      deliver: true

  - name: after-the-close
    description: The same, for the companies that report after the close.
    entrypoint: tieout.flows.earnings.earnings
    work_pool: *pool
    schedules:
      - cron: 45 16 * * 1-5
        timezone: America/New_York
    parameters:
      deliver: true
