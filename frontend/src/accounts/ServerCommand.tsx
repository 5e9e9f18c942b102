import { Code } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, ok } from "../api/client";

/** How the server is run. It needs no login. */
export function useLoginHelp() {
  return useQuery({ queryKey: ["login help"], queryFn: () => ok(api.GET("/api/auth/login/")) })
    .data;
}

/** A command for whoever runs the server, as it is typed there. */
export function ServerCommand({ children, block }: { children: string; block?: boolean }) {
  const program = useLoginHelp()?.program ?? "activefusion";
  return (
    <Code block={block} style={{ whiteSpace: "pre-wrap" }}>
      {program} {children}
    </Code>
  );
}
