"""The admin's status page, in Chromium."""

import pathlib
import sys
import unittest

from admin_harness import HOSTILE, AdminTest

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parent.parent / "programs"))
import status_page_test


class PageTest(AdminTest):
    def test_shows_sources_restarts_live_values_and_changes(self):
        file = self.folder / "<i>app.json"
        file.write_text('{"app_qps": 5}')
        self.serve(f"--knobs_file={file}")
        file.write_text('{"app_qps": 6, "app_port": 81}')
        self.ctl("reload")
        file.write_text('{"app_qps": "<img src=x>"}')
        self.ctl("reload", status=1)
        self.ctl("set", "app_greeting=" + HOSTILE, "--for", "1h", "--actor", HOSTILE)
        expires = self.ctl_json("status", status=1)["live"][0]["expires"]
        head, html = self.exchange(b"GET / HTTP/1.1\r\n\r\n").split("\r\n\r\n", 1)
        self.assertIn("text/html", head)
        self.assertNotIn("hunter", html)
        (page := self.folder / "page.html").write_text(html)

        browser = status_page_test.start_browser()
        self.addCleanup(browser.quit)
        browser.get(page.as_uri())
        tables = dict(browser.execute_script(
            "return [...document.querySelectorAll('details')].map(d => [d.firstChild.innerText,"
            " [...d.querySelectorAll('tr')].slice(1).map(r => [...r.cells].map(c => c.innerText))])"))
        self.assertEqual(list(tables), ["Sources", "Pending restarts", "Live values", "Recent changes"])
        self.assertEqual(tables["Sources"][0][:3], [str(file), "file", "2"])
        self.assertIn("<img src=x>", browser.find_element("css selector", "td.error").text)
        self.assertEqual(tables["Pending restarts"][0][:3], ["app_port", "80", "81"])
        [[name, value, origin, until]] = tables["Live values"]
        self.assertEqual((name, until), ("app_greeting", expires))
        for text in [value, origin, tables["Recent changes"][0][4]]:
            self.assertIn("<script>window.ran = 1</script>", text)
        self.assertEqual(tables["Recent changes"][1][1:4], ["app_qps", "5", "6"])

        self.assertIsNone(browser.execute_script("return window.ran"))
        self.assertEqual(len(browser.find_elements("css selector", "script, img, i, form, button")), 1)
        self.assertEqual(browser.get_log("browser"), [])
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                {"width": 320, "height": 640, "deviceScaleFactor": 1, "mobile": True})
        self.assertEqual(browser.execute_script("return document.documentElement.scrollWidth"), 320)


if __name__ == "__main__":
    status_page_test.need_browser()
    unittest.main()
