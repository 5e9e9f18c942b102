import { Button } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";

interface Props {
  open: boolean;
  onClick: () => void;
  children: string;
}

/** Shows or hides the fields below it, which most users never need. */
export function FoldButton({ open, ...button }: Props) {
  return (
    <Button
      variant="subtle"
      color="gray"
      size="compact-xs"
      w="fit-content"
      leftSection={open ? <ChevronDown size={14} /> : <ChevronRight size={14} />}
      aria-expanded={open}
      {...button}
    />
  );
}
