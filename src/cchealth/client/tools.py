"""Tool names, and what a permission rule may say of each."""

from collections.abc import Mapping
from typing import NamedTuple

from cchealth.client.shapes import one_of


class ToolFacts(NamedTuple):
    current: frozenset[str] = one_of(
        "Agent Artifact AskUserQuestion Bash CronCreate CronDelete CronList Edit EndConversation "
        "EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep ListAgents ListMcpResourcesTool LSP "
        "Monitor NotebookEdit PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger "
        "ReportFindings ScheduleWakeup SendMessage SendUserFile ShareOnboardingGuide Skill TaskCreate "
        "TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers WebFetch "
        "WebSearch Workflow Write Projects REPL ReadMcpResourceDirTool RefreshMcpTools "
        "ShowOnboardingRolePicker Cd"
    )
    aliases: Mapping[str, str] = {
        "Task": "Agent",
        "BashOutput": "TaskOutput",
        "KillShell": "TaskStop",
        "KillBash": "TaskStop",
    }
    former: frozenset[str] = one_of(
        "MultiEdit TeamCreate TeamDelete AgentOutputTool BashOutputTool View LSTool LS SlashCommand "
        "NotebookRead TodoRead"
    )
    successors: Mapping[str, str] = {
        "MultiEdit": "Edit",
        "View": "Read",
        "NotebookRead": "Read",
        "SlashCommand": "Skill",
    }
    # What a subagent doesn't get, whatever its `tools` says.
    not_for_agents: frozenset[str] = one_of(
        "AskUserQuestion EndConversation EnterPlanMode ExitPlanMode ScheduleWakeup TaskOutput "
        "WaitForMcpServers Workflow"
    )
    not_in_background: frozenset[str] = one_of(
        "CronCreate CronDelete CronList ListAgents ReportFindings TaskCreate TaskGet TaskList TaskUpdate"
    )
    left_to_bash: frozenset[str] = one_of("Glob Grep")
    # These go with a plan, a platform, a model or a setting.
    not_in_every_session: frozenset[str] = one_of(
        "Artifact Cd ListMcpResourcesTool LSP PowerShell Projects PushNotification ReadMcpResourceDirTool "
        "ReadMcpResourceTool RefreshMcpTools RemoteTrigger REPL SendUserFile ShareOnboardingGuide "
        "ShowOnboardingRolePicker TaskCreate TaskGet TaskList TaskUpdate TodoWrite ToolSearch"
    )
    # A path on these is never consulted. The value is the tool whose rules cover them.
    path_rule_owners: Mapping[str, str] = {
        "Write": "Edit",
        "MultiEdit": "Edit",
        "NotebookEdit": "Edit",
        "Glob": "Read",
    }
    path_tools: frozenset[str] = one_of("Read Edit")
    # `Tool(field:value)` doesn't work for the field that the tool's own specifier stands for.
    main_fields: Mapping[str, str] = {
        "Bash": "command",
        "PowerShell": "command",
        "Read": "file_path",
        "Edit": "file_path",
    }
    # An agent with a memory gets these, whatever its own list says.
    for_agent_memory: tuple[str, ...] = ("Write", "Edit", "Read")

    @property
    def names(self) -> frozenset[str]:
        return self.current.union(self.aliases, self.former)
