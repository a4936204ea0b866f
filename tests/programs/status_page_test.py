"""Drives the status page in Chromium. Usage: status_page_test.py MANY_OPTIONS"""

import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import unittest

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.by import By
except ImportError:
    webdriver = None

MARKUP = '</code></script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"> &amp; <!--'


def need_browser():
    if not (webdriver and shutil.which("chromium") and shutil.which("chromedriver")):
        print("Skipped: this needs chromium, chromedriver and Python's selenium.")
        sys.exit(77)


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage",
                 "host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium will not start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class StatusPageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.html = subprocess.check_output(
            [PROGRAM, "--knobs_print=html", "--web_threads=16"], text=True,
            env={**os.environ, "WEB_THREADS": "2", "WEB_TOKEN": "hunter2hunter2"})
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.page = pathlib.Path(folder.name, "page.html")
        cls.page.write_text(cls.html)
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        self.browser.get("about:blank")
        self.browser.get(self.page.as_uri())

    def shown(self):
        return self.browser.execute_script(
            "return [...document.querySelectorAll('h3')].filter(h => h.offsetHeight).map(h => h.textContent)")

    def text_of(self, name):
        return self.browser.find_element(By.XPATH, f"//article[.//h3='{name}']").text

    def test_needs_no_other_resource(self):
        self.assertEqual(len(self.shown()), 1000)
        self.assertEqual(self.browser.execute_script("return performance.getEntriesByType('resource')"), [])
        self.assertEqual(self.browser.get_log("browser"), [])  # The policy logs whatever it blocks.

    def test_text_stays_text(self):
        self.assertIsNone(self.browser.execute_script("return window.ran"))
        self.assertEqual(len(self.browser.find_elements(By.CSS_SELECTOR, "script, img")), 1)
        text = self.text_of("web_markup")
        for part in ["Help " + MARKUP, "Tags: " + MARKUP, f"from provider {MARKUP} by {MARKUP}",
                     "live " + MARKUP.replace('"', '\\"')]:
            self.assertIn(part, text)
        self.assertIn(MARKUP, [heading.text for heading in self.browser.find_elements(By.TAG_NAME, "h2")])

    def test_shows_every_layer_and_no_secret(self):
        self.assertRegex(self.text_of("web_threads"),
                         "16 from flag --web_threads\n2 from variable WEB_THREADS\n4 from default")
        self.assertIn("<secret> from variable WEB_TOKEN", self.text_of("web_token"))
        self.assertNotIn("hunter2", self.html)

    def test_filters(self):
        differs = self.browser.find_element(By.ID, "differs")
        differs.click()
        self.assertCountEqual(self.shown(), ["web_markup", "web_threads", "web_token"])
        self.browser.find_element(By.ID, "filter").send_keys("SERVER web-")
        self.assertEqual(self.shown(), ["web_threads"])
        differs.click()
        self.assertEqual(self.shown(), ["web_long", "web_threads"])
        self.assertEqual(self.browser.find_element(By.ID, "count").text, "2 of 1000")
        self.assertEqual([h.text for h in self.browser.find_elements(By.TAG_NAME, "h2") if h.is_displayed()],
                         ["Server"])

    def test_fits_a_phone(self):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                     {"width": 320, "height": 640, "deviceScaleFactor": 1, "mobile": True})
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
        self.assertEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), 320)


if __name__ == "__main__":
    need_browser()
    PROGRAM = sys.argv.pop(1)
    unittest.main()
