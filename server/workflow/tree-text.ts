import { Document, Pair, Scalar, YAMLMap, YAMLSeq } from "yaml";
import type { TreeNode } from "@/server/contract/yaml-tree";

/** A part of a file as a file of its own, which reads as that part did. Aliases are written out. */
export function textOfTree(node: TreeNode): string {
  // Under this schema no plain scalar is quoted for looking like a number.
  const document = new Document(undefined, { schema: "failsafe" });
  document.contents = toYaml(node);
  return document.toString({ lineWidth: 0 });
}

function toYaml(node: TreeNode): Scalar | YAMLMap | YAMLSeq {
  if (node.kind === "list") return Object.assign(new YAMLSeq(), { items: node.items.map(toYaml) });
  if (node.kind === "map") {
    const entries = node.entries.filter(
      ({ key }, index) => node.entries.findIndex((first) => first.key.text === key.text) === index,
    );
    return Object.assign(new YAMLMap(), {
      items: entries.map(({ key, value }) => new Pair(toYaml(key), toYaml(value))),
    });
  }
  if (node.kind === "broken") return new Scalar("~");
  const quoted = node.text.includes("\n") ? Scalar.BLOCK_LITERAL : Scalar.QUOTE_DOUBLE;
  return Object.assign(new Scalar(node.text), { type: node.plain ? Scalar.PLAIN : quoted });
}
