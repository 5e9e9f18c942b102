import { Button, type ButtonProps, FileButton } from "@mantine/core";
import { Upload } from "lucide-react";
import { useRef } from "react";

interface Props extends ButtonProps {
  /** What kind of spreadsheet is wanted. */
  label: string;
  multiple?: boolean;
  onChosen: (files: File[]) => void;
}

export function SheetButton({ label, multiple = false, onChosen, ...button }: Props) {
  const reset = useRef<() => void>(null);

  function choose(chosen: File | File[] | null) {
    onChosen([chosen ?? []].flat());
    // Without this, choosing the same file again after mending it would do nothing.
    reset.current?.();
  }

  return (
    <FileButton
      multiple={multiple}
      accept=".csv,.tsv,.txt,.data,.xlsx,.gz"
      resetRef={reset}
      onChange={choose}
      inputProps={{ "aria-label": label }}
    >
      {(opener) => (
        <Button leftSection={<Upload size={16} />} title={label} {...opener} {...button} />
      )}
    </FileButton>
  );
}
