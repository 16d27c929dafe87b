import http.server
import os
import shutil
import threading
from pathlib import Path

import pytest
from stub_programs import needs_posix, write_program

from cchealth.output.delivery.screenshot import take_screenshot

ECHO_ARGUMENTS = """
target = next(flag for flag in sys.argv if flag.startswith("--screenshot=")).partition("=")[2]
open(target, "w").write("\\n".join(sys.argv[1:]))
"""


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "a #1.html"
    path.write_text("<p>hello</p>", encoding="utf-8")
    return path


def test_notices_without_chrome(page):
    assert "no Chrome" in take_screenshot(str(page), {"PATH": ""}).notice
    assert "CHROME_BIN names" in take_screenshot(str(page), {"CHROME_BIN": "gone"}).notice


@needs_posix
@pytest.mark.parametrize("user", [0, 1000])
def test_the_sandbox_is_off_only_for_root_and_the_profile_is_scratch(page, tmp_path, monkeypatch, user):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    shot = take_screenshot(str(page), {"CHROME_BIN": write_program(tmp_path / "stub", ECHO_ARGUMENTS)})
    flags = Path(shot.path).read_text(encoding="utf-8").split("\n")
    assert ("--no-sandbox" in flags) == (user == 0)
    profile = next(flag for flag in flags if flag.startswith("--user-data-dir=")).partition("=")[2]
    assert not Path(profile).parent.exists()
    assert flags[-1] == page.as_uri()


@needs_posix
def test_an_old_image_is_not_taken_for_success(page, tmp_path):
    page.with_suffix(".png").touch()
    write_program(tmp_path / "bin/chromium", "sys.exit(3)")
    path, notice = take_screenshot(str(page), {"PATH": str(tmp_path / "bin")})
    assert path is None and "status 3" in notice


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_real_chromium_renders_and_requests_nothing(page, home):
    requests = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.write_text(f'<img src="http://127.0.0.1:{server.server_port}/a.png">', encoding="utf-8")
        shot = take_screenshot(str(page), {"PATH": os.environ["PATH"], "HOME": str(home)})
        server.shutdown()
    assert Path(shot.path).read_bytes().startswith(b"\x89PNG")
    assert requests == []
