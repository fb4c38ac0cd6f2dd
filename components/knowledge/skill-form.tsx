import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Paperclip, X } from "lucide-react";
import { useRouter } from "next/navigation";
import { useRef, useState, type FormEvent, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import type { Outputs } from "@/components/api/outputs";
import { Button, ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Code } from "@/components/ui/text";
import { MAX_SKILL_BYTES, parseSkill, problemOfBundle, SKILL_FILE, type SkillFile } from "@/server/project/skill";
import { Overtaken } from "./overtaken";
import { Heading, TextField } from "./pieces";
import { hrefOf } from "./places";
import { useDraft } from "./use-draft";

const STARTER = `---
name: my-skill
description: What it does, and when an agent should use it.
---

The steps to follow.
`;

export function SkillForm({ original }: { original?: Outputs["skills"]["get"] }): ReactNode {
  const [trpc, cache, router] = [useTRPC(), useQueryClient(), useRouter()];
  const newest = original?.version ?? 0;
  const draft = useDraft(`skill:${original?.name ?? ""}`, { text: original?.text ?? STARTER }, newest);
  const { text } = draft.fields;
  const [files, setFiles] = useState(original?.files ?? []);
  const picker = useRef<HTMLInputElement>(null);
  const save = useMutation(
    trpc.skills.save.mutationOptions({ onSettled: () => cache.invalidateQueries(trpc.skills.pathFilter()) }),
  );

  const parsed = parseSkill(text);
  const problem = parsed.ok ? problemOfBundle(text, files) : `${SKILL_FILE} ${parsed.problem}.`;
  const isRenamed = parsed.ok && original !== undefined && parsed.skill.name !== original.name;
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    const onSuccess = ({ name }: { name: string }): void => {
      draft.drop();
      router.push(hrefOf({ tab: "skills", name }));
    };
    save.mutate({ text, files, basedOn: isRenamed ? 0 : draft.basedOn }, { onSuccess });
  };
  const attach = async (picked: File[]): Promise<void> => {
    const added = await Promise.all(picked.map(bundled));
    const placed = added.map((file) => ({
      ...file,
      path: files.find(({ path }) => path.endsWith(`/${file.path}`))?.path ?? file.path,
    }));
    setFiles([...files.filter(({ path }) => !placed.some((file) => file.path === path)), ...placed]);
  };
  const isSaving = save.isPending || save.isSuccess;
  return (
    <form onSubmit={submit} className="max-w-4xl">
      <Heading
        back={{ href: hrefOf({ tab: "skills" }), label: "Skills" }}
        title={original ? `Edit ${original.name}` : "New skill"}
      />
      <div className="grid grid-cols-1 gap-4">
        <TextField
          label={SKILL_FILE}
          spellCheck={false}
          value={text}
          onChange={(event) => draft.edit({ text: event.target.value })}
        />
        {files.length > 0 && (
          <ul aria-label="Files" className="panel divide-y">
            {files.map(({ path }) => (
              <li key={path} className="flex items-center justify-between gap-2 py-1 pr-1 pl-3">
                <Code text={path} className="min-w-0" />
                <Button
                  variant="quiet"
                  aria-label={`Remove ${path}`}
                  icon={<X />}
                  onClick={() => setFiles(files.filter((file) => file.path !== path))}
                />
              </li>
            ))}
          </ul>
        )}
        {problem && <Notice tone="bad">{problem}</Notice>}
        {parsed.ok && parsed.flaws.map((flaw) => <Notice key={flaw} tone="warn">{`${SKILL_FILE} ${flaw}.`}</Notice>)}
        {isRenamed && (
          <Notice tone="warn">With another name it is saved as a new skill, and {original.name} stays.</Notice>
        )}
        {!isSaving && !isRenamed && <Overtaken draft={draft} newest={newest} />}
        {save.error && (isRenamed || save.variables?.basedOn === newest) && (
          <Notice tone="bad">{explain(save.error)}</Notice>
        )}
        <div className="flex flex-wrap gap-2">
          <Button type="submit" variant="primary" busy={isSaving} disabled={problem !== undefined}>
            Save
          </Button>
          <Button icon={<Paperclip />} onClick={() => picker.current?.click()}>
            Add files
          </Button>
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => void attach([...(target.files ?? [])]).finally(() => (target.value = ""))}
          />
          <ButtonLink variant="quiet" href={hrefOf({ tab: "skills", name: original?.name })} onClick={draft.drop}>
            Cancel
          </ButtonLink>
        </div>
      </div>
    </form>
  );
}

/** One byte past the limit is enough to refuse a file of any size. A browser does not tell a file's mode. */
async function bundled(file: File): Promise<SkillFile> {
  const bytes = new Uint8Array(await file.slice(0, MAX_SKILL_BYTES + 1).arrayBuffer());
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  return { path: file.name, base64: btoa(binary), executable: binary.startsWith("#!") };
}
