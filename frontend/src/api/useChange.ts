import { useMutation, useQueryClient } from "@tanstack/react-query";

interface Settings<Answer> {
  /** The caller shows the error, so it needs no notification. */
  inline?: boolean;
  onSuccess?: (answer: Answer) => unknown;
}

/**
 * A request that changes something, after which queries whose key starts with `subject` refresh.
 * While it is under way, asking for the same again does nothing: a slow server invites that.
 */
export function useChange<Answer, Input = void>(
  subject: string,
  mutationFn: (input: Input) => Promise<Answer>,
  { inline, onSuccess }: Settings<Answer> = {},
) {
  const client = useQueryClient();
  const change = useMutation({
    mutationFn,
    meta: { inline },
    async onSuccess(answer) {
      await onSuccess?.(answer);
      await client.invalidateQueries({ queryKey: [subject] });
    },
  });
  const mutate: typeof change.mutate = (...request) => {
    if (!change.isPending || change.variables !== request[0]) change.mutate(...request);
  };
  return { ...change, mutate };
}
