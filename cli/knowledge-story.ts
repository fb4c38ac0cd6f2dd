import { describeKnowledge } from "@/server/receipt/knowledge-sentences";
import type { KnowledgeEvent } from "@/server/run/knowledge";
import type { Words } from "./line";

export function knowledgeWords(event: KnowledgeEvent): Words {
  const { title, warnings } = describeKnowledge(event);
  return [["quiet", title], ...warnings.map((warning): Words[number] => ["warn", warning])];
}
