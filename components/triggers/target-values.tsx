import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPCClient } from "@/components/api/client";
import { ParameterFields } from "@/components/parameters/parameter-fields";
import { Field } from "@/components/ui/field";
import { Section } from "@/components/ui/page";
import { parametersDeclaredIn } from "@/server/contract/declared-parameters";
import { textAt, type Editing } from "./written";

interface Props {
  kind: "contract" | "workflow";
  name: string;
  hasEvent: boolean;
  editing: Editing;
}

/** For each parameter of what the trigger starts: a fixed value, or where in the event it is. */
export function TargetValues({ kind, name, hasEvent, editing: { tree, set } }: Props): ReactNode {
  const client = useTRPCClient();
  const version = Number(textAt(tree, ["version"])) || undefined;
  const { data: declared = {} } = useQuery({
    queryKey: ["declared", kind, name, version],
    queryFn: async () => parametersDeclaredIn((await client[`${kind}s`].get.query({ name, version })).text),
  });
  const entries = Object.entries(declared);
  if (entries.length === 0) return null;
  return (
    <Section title="Parameters" note={hasEvent && "With neither value, one takes the event's field of its name."}>
      <div className="grid grid-cols-1 items-start gap-4 sm:grid-cols-2">
        {entries.map(([key, parameter]) => (
          <div key={key} className="contents">
            <ParameterFields
              declared={{ [key]: parameter }}
              typed={{ [key]: textAt(tree, ["parameters", key], "\n") }}
              onChange={(_, text) =>
                set(["parameters", key], parameter.type === "list" && text ? text.split("\n") : text)
              }
            />
            {hasEvent && (
              <Field
                label={`Or ${key} from the event`}
                placeholder={`event.${key}`}
                autoComplete="off"
                spellCheck={false}
                value={textAt(tree, ["with", key])}
                onChange={({ target }) => set(["with", key], target.value)}
              />
            )}
          </div>
        ))}
      </div>
    </Section>
  );
}
