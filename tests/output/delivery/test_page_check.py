import pytest
from hypothesis import given
from hypothesis import strategies as st

from cchealth.output.delivery.page_check import check_page, check_page_file

FAULTS = {
    "external-request": [
        '<script src="https://example.com/a.js"></script>',
        '<link rel="stylesheet" href="beside.css">',
        '<img alt="" src="//example.com/a.png">',
        '<img alt="" srcset="data:image/png;base64,AA 1x, https://example.com/a.png 2x">',
        '<style>@import "https://example.com/a.css";</style>',
        '<p style="background: URL( https://example.com/a.png )">',
        '<svg><image href="https://example.com/a.png"/></svg>',
        '<pre><script>fetch("/a")</script></pre>',
        '<meta http-equiv="refresh" content="0; url=https://example.com">',
    ],
    "missing-image": ['<img alt="a" src="gone.png">', '<img alt="a">'],
    "missing-alt": ['<img src="data:image/png;base64,AA">'],
    "dead-anchor": ['<a href="#gone">a</a>', '<svg><use href="#gone"/></svg>'],
    "leaked-markdown": ["a **bold** word", "## Heading", "run `this`", "[a](b.md)", "|---|---|"],
    "placeholder": ["{{ name }}", "<td>undefined</td>", '<p title="{{ a }}">', "<code>a</code>Lorem ipsum"],
}


@pytest.mark.parametrize(
    ("check", "markup"), [(check, m) for check, faults in FAULTS.items() for m in faults]
)
def test_each_fault_with_its_line(check, markup):
    problems = check_page(f"<!doctype html><title>t</title>\n{markup}")
    assert [(problem.line, problem.check) for problem in problems] == [(2, check)]
    assert "example.com" not in problems[0].message


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="https://example.com">docs</a><a href="#">top</a>',
        '<a href="#%E8%8C%B6">a</a><p id="茶">',
        '<link rel="icon" href="data:,"><svg xmlns="http://www.w3.org/svg"><g style="fill:url(#a)"/></svg>',
        "<code>**a** {{ b }}</code><pre><b>```</b></pre>",
        '<div data-verbatim title="{{ a }}"><div>a<br></div>**b**</div>',
        "<p>src/**/*.ts and lib/**/a, 2 ** 3, # of skills, a TODO list, fetch(url)</p>",
        '<style>/* url(a.png) */</style><script type="application/json">"fetch("</script>',
    ],
)
def test_sound_pages_pass(markup):
    assert check_page(markup) == []


def test_an_image_beside_a_page_but_not_beside_a_fragment(tmp_path):
    (tmp_path / "a b.png").touch()
    for name, checks in (("r.html", []), ("r.artifact.html", ["missing-image"])):
        (tmp_path / name).write_text('<title>t</title><img alt="a" src="a%20b.png">', encoding="utf-8")
        assert [problem.check for problem in check_page_file(str(tmp_path / name))] == checks


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        ("<!doctype html><title>t</title>", "no doctype"),
        ("<title>t</title><body>", "no <body>"),
        ("<svg><title>t</title></svg>", "needs a <title>"),
        ("<title>t</title><style>@media (prefers-color-scheme:dark){} [data-theme=dark]{}</style>", "light"),
    ],
)
def test_fragment_rules(markup, cause):
    (problem,) = check_page(markup, fragment=True)
    assert problem.check == "fragment" and cause in problem.message
    assert check_page(markup) == []


def test_an_empty_file_is_no_page():
    assert [problem.check for problem in check_page("")] == ["not-html"]


@given(
    st.lists(st.sampled_from(["<", ">", "<![", "</", "a", "img", " src=", "%00", '"', "&#", "\n", "style"]))
)
def test_broken_markup_never_raises(parts):
    assert all(problem.line >= 1 for problem in check_page("".join(parts), folder="."))
