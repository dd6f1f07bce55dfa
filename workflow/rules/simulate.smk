rule simulate:
    """Turn what the cache holds into trajectories, for some α and seeds."""
    input:
        inputs("simulate"),
    output:
        temp("results/.cache/work/simulate/{job}"),
    log:
        "results/.logs/simulate/{job}.log",
    priority: lambda wildcards: 2 - 1 / (1 + RUN.job("simulate", wildcards).cost.seconds)  # longest first
    retries: RETRIES
    resources:
        **needs("simulate"),
    message:
        "Simulating {wildcards.job}"
    shell:
        command("simulate")
