#!/bin/sh
# Hands an edit to `cchealth hook`, if the file may be one of Claude Code's. For any other, Python never starts.
# It installs nothing and always exits with 0, so it can't hold up or block the conversation.

event=$(cat)
# In JSON, a quote inside a text is escaped, so a file's content can't pass for this key.
file=$(printf '%s\n' "$event" | LC_ALL=C grep -o '"file_path": *"[^"]*' | sed -n '1{s/.*"//;s|\\\\|/|g;p;}')

# A worktree lies in .claude, and is a project like any other.
case $file in */.claude/worktrees/*/*) name=/${file##*/.claude/worktrees/} ;; *) name=/$file ;; esac

in_plugin_or_skill() {
    folder=$file
    while [ "${folder%/*}" != "$folder" ]; do
        folder=${folder%/*}
        if [ -f "$folder/SKILL.md" ]; then return 0; fi
        if [ -d "$folder/.claude-plugin" ]; then
            case ${file#"$folder"} in /hooks/* | /scripts/* | /workflows/* | /.lsp.json) return 0 ;; esac
        fi
    done
    return 1
}

case $name in
    */.claude/plans/* | */.claude/projects/*) exit 0 ;;
    */.claude/* | */.claude-plugin/* | */hooks/hooks.json | */.mcp.json) ;;
    */SKILL.md | */CLAUDE.md | */CLAUDE.local.md | */AGENTS.md) ;;
    */skills/*.md | */agents/*.md | */commands/*.md | */output-styles/*.md) ;;
    *) in_plugin_or_skill || exit 0 ;;
esac

told=${CLAUDE_PLUGIN_DATA:-/nonexistent}/told-of-missing-program

answer_with() {
    [ -f "$1" ] && printf '%s\n' "$event" | "$@" hook 2>/dev/null || return 1
    rm -f "$told"
    exit 0
}

# Relative entries of PATH are passed over: they lead into the project that is being edited.
set -f
IFS=:
for folder in $PATH; do
    case $folder in /*) answer_with "$folder/cchealth" ;; esac
done
set +f

# The private copy that the main plugin sets up on its first use.
for ready in "${CLAUDE_PLUGIN_DATA%/*}"/cchealth-*/runtime/*/ready; do
    answer_with "${ready%/*}/bin/python" -I -m cchealth
    answer_with "${ready%/*}/Scripts/python.exe" -I -m cchealth
done

if [ ! -e "$told" ]; then
    [ -n "${CLAUDE_PLUGIN_DATA-}" ] && mkdir -p "$CLAUDE_PLUGIN_DATA" && touch "$told"
    echo '{"systemMessage": "cchealth-watch checks nothing until it finds a recent cchealth. Put one on PATH, or run /cchealth:health once."}'
fi
exit 0
