"""The programs that the client knows when it reads a Bash call."""

from collections.abc import Mapping
from typing import NamedTuple

from cchealth.client.shapes import one_of


class KnownOptions(NamedTuple):
    """Whether a program is still read-only with each. Any other option is not recorded."""

    accepted: frozenset[str]
    refused: frozenset[str]


def _options(accepted: str, refused: str = "") -> KnownOptions:
    return KnownOptions(one_of(accepted), one_of(refused))


_READERS = (
    "cat head tail wc stat strings hexdump od nl cut paste column tac rev fold expand unexpand fmt comm cmp "
    "diff numfmt ls find tsort pr"
)


class ProgramFacts(NamedTuple):
    # Every rule sees through these. Each has the pattern of the arguments that the client passes over.
    wrappers: Mapping[str, str] = {
        "timeout": r"(?:(?:--foreground|--preserve-status|-v|--verbose|-[ks] ?\w+"
        r"|--(?:kill-after|signal)[ =]\w+) )*[\d.]+[smhd]? ",
        "nice": r"(?:-n ?-?\d+ |-\d+ )?",
        "stdbuf": r"(?:-[ioe] ?\w+ )+",
        "command": r"(?:-p )?",
        **dict.fromkeys(("time", "nohup", "builtin", "noglob"), ""),
    }
    # Only deny rules, ask rules and a hook's `if` see through these and the above, with any options.
    launchers: frozenset[str] = one_of("env exec xargs sudo doas setsid ionice taskset flock watch")
    # Only a rule for the exact command, or for all of Bash, approves these.
    unchecked: frozenset[str] = one_of("eval exec source . alias trap setsid ionice taskset flock watch")
    unchecked_options: Mapping[str, frozenset[str]] = {
        "find": one_of("-delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls"),
        "jq": one_of("-f --from-file"),
        "printf": one_of("-v"),
    }
    # An allow rule sees past an assignment to one of these.
    harmless_variables: frozenset[str] = one_of(
        "NODE_ENV CI LANGUAGE LC_TIME TZ TERM COLORTERM NO_COLOR FORCE_COLOR COLUMNS LINES CHARSET GOOS "
        "GOARCH CGO_ENABLED GO111MODULE GOEXPERIMENT RUST_BACKTRACE RUST_LOG PYTHONUNBUFFERED "
        "PYTHONDONTWRITEBYTECODE PYTEST_DISABLE_PLUGIN_AUTOLOAD PYTEST_DEBUG LS_COLORS GREP_COLOR "
        "GREP_COLORS GCC_COLORS TIME_STYLE BLOCK_SIZE CLICOLOR CLICOLOR_FORCE DEBIAN_FRONTEND "
        "GIT_TERMINAL_PROMPT"
    )
    harmless_locale: str = r"(?:LANG|LC_ALL|LC_CTYPE)=(?:C|POSIX|\w+\.(?i:utf-?8))"
    # These may stand inside quoted text.
    known_variables: frozenset[str] = one_of(
        "PWD OLDPWD PATH SHELL TMPDIR HOSTNAME LOGNAME UID RANDOM USER ?"
    )

    # Read-only, so approved with no rule: with any arguments, only as these lines, or with known options.
    read_only: frozenset[str] = one_of(
        f"{_READERS} tr readlink realpath basename dirname du df type echo expr seq sleep true false id "
        "uname free locale groups nproc uptime cal cd"
    )
    read_only_lines: frozenset[str] = frozenset(
        {*one_of("whoami pwd ss history arch help"), "node -v"}
        | {"node --version", "python --version", "python3 --version"}
    )
    read_only_options: Mapping[str, KnownOptions] = {
        "git status": _options(
            "-s -b --short --branch --porcelain --long -v --untracked-files --ignored",
            "--porcelain=v2 -u -uno -z",
        ),
        "git log": _options(
            "--oneline --stat --graph --all --decorate -p --patch --name-only --name-status --numstat "
            "--shortstat --no-merges --merges --reverse --follow --first-parent --no-color --color "
            "--abbrev-commit --format --pretty --date --since --until --after --before --author --grep "
            "--max-count --skip -n -S -G --diff-filter --branches --tags --remotes --no-patch -s",
            "-i --word-diff --ext-diff --output",
        ),
        "git show": _options(
            "--oneline --stat --graph --decorate -p --patch --name-only --name-status --numstat --shortstat "
            "--first-parent --no-color --color --abbrev-commit --format --pretty --date --diff-filter "
            "--no-patch -s --word-diff",
            "--all --no-merges --merges --reverse --follow --since --until --after --before --author --grep "
            "--max-count --skip -n -S -G -i --branches --tags --remotes --ext-diff",
        ),
        "git diff": _options(
            "--stat --cached --staged --name-only --name-status --numstat --shortstat --check --color "
            "--no-color -p --word-diff --diff-filter --exit-code --quiet -M -R --summary --no-ext-diff "
            "--ignore-all-space",
            "-w -b -U3 --unified --ext-diff --output --patch",
        ),
        "git blame": _options("-L -w -M -C -s -e -l --porcelain --line-porcelain --date"),
        "git branch": _options(
            "-a -r -v --all --remotes --verbose --list -l --merged --no-merged --sort --no-color "
            "--show-current",
            "--format -D -m -d",
        ),
        "git tag": _options("-l --list --sort --points-at", "-n -d"),
        "git remote": _options("--verbose -v"),
        "git rev-parse": _options(
            "--abbrev-ref --verify --git-dir --git-common-dir --is-inside-work-tree --show-prefix "
            "--show-toplevel",
            "-q",
        ),
        "git rev-list": _options("--all --max-count --reverse -n --count", "--left-right"),
        "git ls-files": _options(
            "-o -m -c -d -s -z --others --modified --cached --exclude-standard --ignored --error-unmatch"
        ),
        "git describe": _options("--always --abbrev --long --dirty --tags", "--all"),
        "git shortlog": _options("-n -e --all --since --no-merges -s"),
        "git grep": _options("-n -i -l -c -w -E -F -v -e --cached", "-O"),
        "git cat-file": _options("-t -s -e -p"),
        "git merge-base": _options("--is-ancestor --all"),
        "git for-each-ref": _options("--sort --count", "--format"),
        "git worktree list": _options("--porcelain"),
        "git stash list": _options("--oneline"),
        "git stash show": _options("-p --stat"),
        "git reflog": _options("--all"),
        "git config --get": _options("--global --local"),
        "grep": _options(
            "-E -F -G -P -i -v -w -x -c -l -L -o -q -s -b -H -h -n -a -I -r -R -z -Z -m -A -B -C --color "
            "--exclude --exclude-dir --ignore-case --recursive --line-number --count --files-with-matches "
            "--only-matching --invert-match --fixed-strings --extended-regexp --max-count --quiet -e -f "
            "--include"
        ),
        "rg": _options(
            "-i -S -F -w -v -c -l -o -n -H -q -u -a -L -t -T -m -A -B -C --hidden --no-ignore --json --glob "
            "--type --count --no-heading --line-number --files-with-matches --ignore-case --max-depth "
            "--color -g",
            "-N -U -z --pre",
        ),
        "sort": _options("-r -n -u -h -f -V -b -s -k -t -c -z --reverse --unique --numeric-sort", "-k1 -o"),
        "file": _options("-i --mime --mime-type -L -b"),
        "base64": _options("--decode -w -d"),
        "tree": _options("-a -d -f -I --dirsfirst -L", "-o"),
        "jq": _options("-c -e -s -n -S -R -j --arg --raw-output -r", "-f"),
        "ps": _options("-e -f -A -p"),
        "sha256sum": _options("-c -b"),
        "hostname": _options("-I --help", "-u"),
        "date": _options("-u -I --help", "-s --set"),
        "test": _options("-f -d -e -n -z -s -r -w -x -L"),
        "uniq": _options("-c -d -u -i --count"),
        **dict.fromkeys(
            (
                *one_of("md5sum sha1sum egrep fgrep fd fdfind which printf pgrep lsof netstat tput"),
                "docker ps",
            ),
            _options(""),
        ),
    }
    # These change something when they are given a name, unless an option asks for a list.
    writes_with_operand: frozenset[str] = frozenset({"git branch", "git tag", "git remote", "uniq"})

    # Nothing is read-only behind these wrappers, nor behind one with options.
    hides_read_only: frozenset[str] = one_of("nice time nohup stdbuf")
    # Whether these are read-only behind a wrapper or an assignment varies.
    read_only_when_bare: frozenset[str] = one_of("cd jq uniq")

    # The client holds these programs' operands to `Read` rules and the working folders.
    reads_paths: frozenset[str] = one_of(
        f"{_READERS} file sort uniq md5sum sha1sum sha256sum base64 grep egrep fgrep rg jq sed awk man cd"
    )
    # And these to `Edit` rules.
    writes_paths: frozenset[str] = one_of("mkdir touch rm rmdir cp mv tee")
    # The first operand of these is no path.
    takes_pattern: frozenset[str] = one_of("grep egrep fgrep rg jq sed awk")
    # Nor is the word after one of these options.
    valued_options: Mapping[str, frozenset[str]] = {
        **dict.fromkeys(
            ("grep", "egrep", "fgrep"), one_of("-e -A -B -C -m --include --exclude --exclude-dir")
        ),
        "rg": one_of("-e -A -B -C -m -g -t -T --glob --type"),
        **dict.fromkeys(("head", "tail"), one_of("-n -c")),
        **dict.fromkeys(("cut", "paste"), one_of("-d -f -c")),
        "sort": one_of("-k -t"),
        "sed": one_of("-e"),
        "awk": one_of("-F -v"),
        "mkdir": one_of("-m"),
    }
    # `acceptEdits` approves these inside the working folders.
    edits: frozenset[str] = one_of("mkdir touch rm rmdir cp sed")
    edits_when_wrapped: frozenset[str] = one_of("mkdir rm rmdir sed")
    # Each runs whatever it is given. Auto mode sets aside a wildcard rule for one.
    interpreters: frozenset[str] = one_of(
        "sh bash zsh fish python python2 python3 node deno bun tsx ruby perl php lua npx bunx uvx "
        "env xargs sudo ssh"
    )
    script_runners: frozenset[str] = one_of("npm yarn pnpm")
