"""results/report.html, in a real browser where there is one."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import SMALL, plan_of, run_jobs
from playwright.sync_api import sync_playwright

from perceptron_sweep import __version__

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
CAPTION = "<script>document.title = 'run'</script> & {{ 7 * 7 }} " + "x" * 200
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not installed")
def test_the_report_stands_alone_fits_any_screen_and_keeps_text_as_text(tmp_path):
    figures = [{"name": "f", "caption": CAPTION}, {"name": "g", "kind": "spectrum"}]
    experiments = [SMALL | {"seeds": 40, "N": 40, "figures": figures}, SMALL | {"name": "λ"}]
    plan = plan_of(tmp_path / "results", *experiments)
    run_jobs(plan)
    mailed = Path(shutil.copy(plan.root / "report.html", tmp_path))
    shutil.rmtree(plan.root)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(mailed.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        for width in (1400, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 300)") == [True, True]
        assert [url for url in requests if not url.startswith("data:")] == [mailed.as_uri()]
        assert page.title() != "run"
        text = page.inner_text("body")
    for words in (
        CAPTION,
        "0 disagree",
        "too few seeds",
        "The worst cells",
        f"perceptron-sweep {__version__}",
    ):
        assert words in text
