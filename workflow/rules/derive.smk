rule derive:
    """The best time, the best weight decay, decay rates and the overlap."""
    input:
        inputs("derive"),
    output:
        "results/{name}/derived.nc",
    log:
        "results/.logs/derive/{name}.log",
    resources:
        **needs("derive"),
    message:
        "Writing {output}"
    shell:
        command("derive")


# The same step where it is too much for a cluster's submitting host.
use rule derive as derive_large with:
    wildcard_constraints:
        name=RUN.large("derive"),
    retries: RETRIES


ruleorder: derive_large > derive


localrules:
    derive,
