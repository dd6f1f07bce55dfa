rule plot:
    """Draw an experiment's figures. Their folder is replaced whole."""
    input:
        inputs("plot"),
    output:
        directory("results/{name}/figures"),
    log:
        "results/.logs/plot/{name}.log",
    resources:
        **needs("plot"),
    message:
        "Writing {output}"
    shell:
        command("plot")


# The same step where it is too much for a cluster's submitting host.
use rule plot as plot_large with:
    wildcard_constraints:
        name=RUN.large("plot"),
    retries: RETRIES


ruleorder: plot_large > plot


localrules:
    plot,
