"""Tool names, and what a permission rule may say of each."""

from cchealth.client.shapes import one_of

TOOLS = one_of(
    "Agent Artifact AskUserQuestion Bash CronCreate CronDelete CronList Edit EndConversation EnterPlanMode "
    "EnterWorktree ExitPlanMode ExitWorktree Glob Grep ListAgents ListMcpResourcesTool LSP Monitor "
    "NotebookEdit PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger ReportFindings "
    "ScheduleWakeup SendMessage SendUserFile ShareOnboardingGuide Skill TaskCreate TaskGet TaskList "
    "TaskOutput TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers WebFetch WebSearch Workflow Write "
    "Projects REPL ReadMcpResourceDirTool RefreshMcpTools ShowOnboardingRolePicker Cd"
)
ALIASES = {"Task": "Agent", "BashOutput": "TaskOutput", "KillShell": "TaskStop", "KillBash": "TaskStop"}
FORMER_TOOLS = one_of(
    "MultiEdit TeamCreate TeamDelete AgentOutputTool BashOutputTool View LSTool LS SlashCommand "
    "NotebookRead TodoRead"
)
TOOL_NAMES = TOOLS | ALIASES.keys() | FORMER_TOOLS

# A path on these is never consulted. The value is the tool whose rules cover them.
PATH_RULE_OWNERS = {"Write": "Edit", "MultiEdit": "Edit", "NotebookEdit": "Edit", "Glob": "Read"}
PATH_TOOLS = one_of("Read Edit")

# `Tool(field:value)` doesn't work for the field that the tool's own specifier stands for.
MAIN_FIELDS = {"Bash": "command", "PowerShell": "command", "Read": "file_path", "Edit": "file_path"}
