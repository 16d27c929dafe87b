from stub_programs import needs_posix, write_program

from cchealth.output.delivery import browser

pytestmark = needs_posix


def test_the_users_browser_gets_the_address_and_not_our_output(tmp_path, capfd, monkeypatch):
    monkeypatch.setattr(browser, "_SECONDS_TO_FAIL", 60)
    program = write_program(
        tmp_path / "stub", 'print("noise"); open(sys.argv[0] + ".log", "w").write(sys.argv[1])'
    )
    assert browser.open_page(str(tmp_path / "a b.html"), {"BROWSER": program}) is None
    assert (tmp_path / "stub.log").read_text(encoding="utf-8") == (tmp_path / "a b.html").as_uri()
    assert capfd.readouterr().out == ""


def test_without_a_browser_the_notice_gives_the_address(tmp_path):
    assert browser.open_page(str(tmp_path / "a.html"), {"PATH": ""}).endswith("/a.html")
