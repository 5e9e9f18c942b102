import { Button, Group, NativeSelect } from "@mantine/core";
import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { revisionTitle, useRevisions } from "../../api/library";
import { ModelPicker } from "../../library/ModelPicker";
import { IconButton } from "../../ui/IconButton";
import { Section } from "../../ui/Section";
import type { Design } from "../types";

type Entry = Design["models"][number];

interface Props {
  models: Entry[];
  onChange: (models: Entry[]) => void;
  children: ReactNode;
}

export function ModelsSection({ models, onChange, children }: Props) {
  const last = models.at(-1);
  return (
    <Section
      title="Models"
      description="Each is solved for its saved question, except where a setting or a case says otherwise. Add another model or revision to compare them."
      actions={
        last && (
          <Button
            variant="default"
            leftSection={<Plus size={16} />}
            onClick={() => onChange([...models, { model: last.model }])}
          >
            Add a model
          </Button>
        )
      }
    >
      {(last ? models : [undefined]).map((entry, index) => {
        const replace = (next: Entry) => onChange(models.toSpliced(index, 1, next));
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: the same model may be listed twice.
          <Group key={index} gap="xs" align="flex-end" wrap="nowrap">
            <ModelPicker
              flex={1}
              value={entry?.model ?? null}
              onChange={(model) => model && replace({ model })}
            />
            {entry && <RevisionPicker key={entry.model} entry={entry} onChange={replace} />}
            {models.length > 1 && (
              <IconButton
                label={`Remove model ${index + 1}`}
                icon={X}
                mb={4}
                onClick={() => onChange(models.toSpliced(index, 1))}
              />
            )}
          </Group>
        );
      })}
      {children}
    </Section>
  );
}

function RevisionPicker({ entry, onChange }: { entry: Entry; onChange: (entry: Entry) => void }) {
  const recent = useRevisions(entry.model, { page_size: 100 }).data?.results ?? [];
  const named = useRevisions(entry.model, { named: true, page_size: 200 }).data?.results ?? [];
  const titles = new Map([...recent, ...named].map((each) => [each.number, revisionTitle(each)]));
  if (entry.revision && !titles.has(entry.revision))
    titles.set(entry.revision, `Revision ${entry.revision}`);
  return (
    <NativeSelect
      label="Revision"
      w={220}
      data={[
        { value: "", label: "Latest" },
        ...[...titles].map(([number, label]) => ({ value: String(number), label })),
      ]}
      value={entry.revision ?? ""}
      onChange={(event) => onChange({ ...entry, revision: Number(event.target.value) || null })}
    />
  );
}
