import { useMutation } from "@tanstack/react-query";
import { Printer } from "lucide-react";
import { download } from "../../ui/download";
import { IconButton } from "../../ui/IconButton";
import type { Analyses } from "../panel/useAnalyses";
import { gather } from "./gather";

export function ReportButton(analyses: Analyses) {
  const { mutate, isPending } = useMutation({
    mutationFn: async () => {
      const [content, { reportHtml }] = await Promise.all([gather(analyses), import("./html")]);
      const name = `${content.diagram.name} report r${content.revision}.html`;
      download(name, await reportHtml(content), "text/html");
    },
  });
  return (
    <IconButton
      label="Download a printable report"
      icon={Printer}
      size={30}
      loading={isPending}
      onClick={() => mutate()}
    />
  );
}
