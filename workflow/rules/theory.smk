rule theory:
    """The large-N limit and its term in 1/N."""
    input:
        inputs("theory"),
    output:
        "results/{name}/theory.nc",
    log:
        "results/.logs/theory/{name}.log",
    resources:
        **needs("theory"),
    message:
        "Writing {output}"
    shell:
        command("theory")


# The same step where it is too much for a cluster's submitting host.
use rule theory as theory_large with:
    wildcard_constraints:
        name=RUN.large("theory"),
    retries: RETRIES


ruleorder: theory_large > theory


localrules:
    theory,
