rule aggregate:
    """Join the trajectories, and reduce them over seeds."""
    input:
        inputs("aggregate"),
    output:
        "results/{name}/trajectories.nc",
        "results/{name}/statistics.nc",
    log:
        "results/.logs/aggregate/{name}.log",
    threads: lambda wildcards: threads(RUN.job("aggregate", wildcards))
    resources:
        **needs("aggregate"),
    message:
        "Writing {output}"
    shell:
        command("aggregate")


# The same step where it is too much for a cluster's submitting host.
use rule aggregate as aggregate_large with:
    wildcard_constraints:
        name=RUN.large("aggregate"),
    retries: RETRIES


ruleorder: aggregate_large > aggregate


localrules:
    aggregate,
