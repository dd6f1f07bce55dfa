rule spectrum:
    """Add the spectra that the cache lacks."""
    input:
        inputs("spectrum"),
    output:
        temp("results/.cache/work/spectrum/{job}"),
    log:
        "results/.logs/spectrum/{job}.log",
    priority: 2
    retries: RETRIES
    resources:
        **needs("spectrum"),
    message:
        "Computing spectra"
    shell:
        command("spectrum")


rule integrate:
    """Add the direct engine's cells that the cache lacks."""
    input:
        inputs("integrate"),
    output:
        temp("results/.cache/work/integrate/{job}"),
    log:
        "results/.logs/integrate/{job}.log",
    priority: 2
    retries: RETRIES
    resources:
        **needs("integrate"),
    message:
        "Integrating the learning equation"
    shell:
        command("integrate")
