import { TextInput } from "@mantine/core";
import type { ComponentProps } from "react";
import { FormDialog } from "./Form";

interface Props extends Pick<ComponentProps<typeof FormDialog>, "change" | "onCancel"> {
  /** What is renamed, as in "data set". */
  noun: string;
  name: string;
}

/** Asks for a new name, which `change` reads from the field `name`. */
export function RenameDialog({ noun, name, ...form }: Props) {
  return (
    <FormDialog title={`Rename the ${noun}`} action="Rename" {...form}>
      <TextInput
        name="name"
        label="Name"
        defaultValue={name}
        maxLength={200}
        required
        data-autofocus
      />
    </FormDialog>
  );
}
