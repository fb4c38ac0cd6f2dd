import {
  Ban,
  Bookmark,
  Bot,
  AppWindow,
  Check,
  CircleDashed,
  CircleStop,
  FilePen,
  FilePlus,
  FileText,
  Flag,
  BookMarked,
  Compass,
  Sparkles,
  BookOpen,
  ListChecks,
  FlaskConical,
  Folder,
  Globe,
  MessageCircleQuestionMark,
  Plug,
  Search,
  Send,
  Terminal,
  TextSearch,
  Wrench,
  X,
} from "lucide-react";
import { EFFECT } from "@/components/effects/standings";
import type { Status } from "@/components/ui/badge";
import { APPROVAL, RUN_STATUS } from "@/components/ui/statuses";
import { oneLine } from "@/server/base/visible";
import type { AGENT_TOOL, BuiltInTool } from "@/server/contract/tools";
import type { EffectStep } from "@/server/run/effect-history";
import type { CallResult } from "@/server/run/records";
import { eventsOf, type CallEntry } from "./story";

const MAX_TOOL_NAME_CHARACTERS = 64;

interface ToolLook {
  verb: string;
  icon: Status["icon"];
}

const TOOLS: Record<BuiltInTool | typeof AGENT_TOOL, ToolLook> = {
  agent_tool: { verb: "Its own tool", icon: Wrench },
  read_file: { verb: "Read", icon: FileText },
  write_file: { verb: "Write", icon: FilePlus },
  edit_file: { verb: "Edit", icon: FilePen },
  list_directory: { verb: "List", icon: Folder },
  search_files: { verb: "Search", icon: Search },
  run_command: { verb: "Run", icon: Terminal },
  fetch_url: { verb: "Fetch", icon: Globe },
  web_search: { verb: "Search the web", icon: TextSearch },
  browser: { verb: "Browse", icon: AppWindow },
  remember: { verb: "Remember", icon: Bookmark },
  ask_human: { verb: "Ask", icon: MessageCircleQuestionMark },
  delegate: { verb: "Delegate", icon: Bot },
  recall: { verb: "Recall", icon: BookOpen },
  background_job: { verb: "Job", icon: Terminal },
  confirm_red: { verb: "Confirm red", icon: FlaskConical },
  update_plan: { verb: "Plan", icon: ListChecks },
  verify: { verb: "Try the checks", icon: FlaskConical },
  project_map: { verb: "Open the map", icon: Compass },
  read_document: { verb: "Read the document", icon: BookMarked },
  use_skill: { verb: "Use the skill", icon: Sparkles },
  finish: { verb: "Finish", icon: Flag },
};

export function lookOf({ call: { name }, tool }: CallEntry): ToolLook {
  if (!tool && Object.hasOwn(TOOLS, name)) return TOOLS[name as BuiltInTool];
  return { verb: oneLine(name, MAX_TOOL_NAME_CHARACTERS), icon: !tool ? Wrench : tool.kind === "mcp" ? Plug : Send };
}

const RESULTS: Record<CallResult["status"], Status> = {
  ok: { label: "Done", tone: "neutral", icon: Check },
  error: { label: "Failed", tone: "bad", icon: X },
  refused: { label: "Refused", tone: "bad", icon: Ban },
  denied: APPROVAL.denied,
  interrupted: { label: "Interrupted", tone: "warn", icon: CircleStop },
};
const NEXT: Status = { label: "Next", tone: "neutral", icon: CircleDashed };
const NO_RESULT: Status = { label: "No result", tone: "neutral", icon: CircleStop };

/** An effect that was sent stands as the effect does, which may have changed since the agent was told. */
export function statusOfCall(entry: CallEntry, steps: EffectStep[], live: boolean): Status {
  const end = steps.find(({ state }) => state === "verified" || state === "failed") ?? steps.at(-1);
  if (end && !["prepared", "validated", "approved", "refused"].includes(end.state)) return EFFECT[end.state];
  const [result] = eventsOf(entry, "call.finished");
  if (result?.status === "denied" && eventsOf(entry, "approval.expired").length > 0) return APPROVAL.expired;
  if (result) return RESULTS[result.status];
  if (!live) return NO_RESULT;
  return eventsOf(entry, "call.started").length > 0 ? RUN_STATUS.running : NEXT;
}
