"""The shell reader."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cchealth.syntax import shell
from cchealth.syntax.python_text import error_line
from cchealth.syntax.shell import commands, placeholders, syntax_flaw

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)

WORDS = "a ./b.sh -c if then fi for do done case esac cd = é 🍵 \ud800 \0 EOF"
SIGNS = "\" ' ` \\ $ ${ $( ( ) { } [ ] [[ ]] ; & && | || < > << # * ~ :- $A ${A} ${A:-b}"
FRAGMENTS = [*WORDS.split(), *SIGNS.split(), " ", "\n"]
noise = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)
simple_part = st.sampled_from(["tea", "/b.sh", "-x", "${A_B}", '"$A"', '"${A}/my b"', '"c d"'])
simple = st.lists(st.lists(simple_part, min_size=1, max_size=3).map("".join), max_size=4)


def texts(text):
    return [[word.text for word in command.words] for command in commands(text)]


def test_quotes_and_escapes_are_taken_off():
    assert texts("""sh 'a b'/"c $D"/e\\ f; X=1 true""") == [["sh", "a b/c $D/e f"], ["true"], ["1"]]


def test_a_default_and_the_quoting_of_each_piece_are_kept():
    first, second, _ = commands('sh "${A:-.}"$B/x;')[0].words[1].pieces
    assert (first.variable, first.quoted, first.default[0].text) == ("A", True, ".")
    assert (second.variable, second.quoted) == ("B", False)


def test_surroundings_are_noted():
    a, b, c, d, e, f = commands("a || b; c | d; if true; then :; fi")
    assert (a.fallback, b.conditional, c.captured, d.captured) == ("b", True, True, False)
    assert e.conditional and f.conditional


def test_spans_count_characters():
    text = "echo é; sh $A/b"
    start, end = commands(text)[1].words[1].span
    assert text[start:end] == "$A/b"


def test_without_a_shell_only_braces_expand():
    assert [piece.variable for piece in placeholders("$A/${B}/${C:-d}").pieces] == [None, "B", None, "C"]


@pytest.mark.parametrize(
    ("text", "problem", "line"),
    [
        ("date\nif true; then\n  date\n", "an unclosed `if`", 2),
        ("for a in b; do\n  date\n", "an unclosed loop", 1),
        ('date\necho "tea\n', "an unclosed quote", 2),
        ("brew() {\n  date\n", "an unclosed `{`", 1),
        ("date\nfi\n", "a stray `fi`", 2),
    ],
)
def test_sure_errors_are_named(text, problem, line):
    assert syntax_flaw(text) == (problem, line)


@pytest.mark.parametrize(
    "text",
    [
        "cat <<A <<B\nif\nA\nfi\nB\n",
        "echo $((10#$a + 1))",
        "exec 3<>kettle",
        'for a do echo "$a"; done',
        "case $a in (b) ;; @(c|d)) ;& esac",
        "echo if then fi done",
        "# it's fine\ndate",
    ],
)
def test_valid_bash_has_no_flaw(text):
    assert syntax_flaw(text) is None


def test_deep_nesting_is_read():
    assert len(commands("true && " * 3000 + "true")) == 3001
    assert commands("echo " + "${A:-" * 2000 + "}" * 2000)


@seeded
@given(noise)
def test_any_text_is_read_without_raising(text):
    for command in commands(text):
        assert command.words
        assert all(0 <= word.span.start <= word.span.end <= len(text) for word in command.words if word.span)
    flaw = syntax_flaw(text)
    assert flaw is None or 1 <= flaw.line <= text.count("\n") + 2


@seeded
@given(simple)
def test_the_short_cut_agrees_with_the_parser(words):
    def meaning(found):
        (command,) = found
        return [
            (w.text, w.span, [(p.variable, p.quoted) for p in w.pieces if p.variable]) for w in command.words
        ]

    text = " ".join(["sh", *words])
    assert meaning(shell._simple_commands(text)) == meaning(shell._parsed_commands(text))


@pytest.mark.parametrize(
    "text",
    [
        'print(f"{a["b"]}")',
        "type Cup = int",
        "def brew[T](a: T): pass",
        'a = t"{b}"',
        "try:\n    pass\nexcept A, B:\n    pass",
        'a = f"{\n1}"',
        'a = "\\d"',
    ],
)
def test_newer_python_is_no_error(text):
    assert error_line(text.encode()) is None


def test_a_python_error_has_its_line():
    assert error_line(b"import os\nif os\n    pass\n") == 2


def test_a_flood_of_open_brackets_is_passed_over():
    assert (commands("a=(" * 30_000), syntax_flaw("a=(" * 30_000)) == ([], None)


@pytest.mark.parametrize("text", ["x" + ")" * 30_000, "x" + "<>" * 15_000, "a | " * 20_000])
def test_text_that_would_stall_the_parser_is_not_parsed(text, monkeypatch):
    monkeypatch.setattr("cchealth.syntax.shell.parsed", None)
    assert (commands(text), syntax_flaw(text)) == ([], None)
