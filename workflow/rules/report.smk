rule report:
    """One page with every verdict and figure."""
    input:
        inputs("report"),
    output:
        "results/report.html",
    log:
        "results/.logs/report.log",
    localrule: True
    resources:
        **needs("report"),
    message:
        "Writing {output}"
    shell:
        command("report", "all")
