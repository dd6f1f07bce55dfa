rule simulate:
    """Turn what the cache holds into trajectories, for some α and seeds."""
    input:
        inputs("simulate"),
    output:
        temp("results/.cache/work/simulate/{job}"),
    log:
        "results/.logs/simulate/{job}.log",
    priority: 1
    retries: RETRIES
    resources:
        **needs("simulate"),
    message:
        "Simulating {wildcards.job}"
    shell:
        command("simulate")
