rule compare:
    """Test each mean against theory."""
    input:
        inputs("compare"),
    output:
        "results/{name}/comparison.nc",
    log:
        "results/.logs/compare/{name}.log",
    resources:
        **needs("compare"),
    message:
        "Writing {output}"
    shell:
        command("compare")


# The same step where it is too much for a cluster's submitting host.
use rule compare as compare_large with:
    wildcard_constraints:
        name=RUN.large("compare"),
    retries: RETRIES


ruleorder: compare_large > compare


localrules:
    compare,
