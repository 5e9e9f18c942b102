import { Progress, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, ok } from "../api/client";
import { formatNumber } from "../ui/format";
import { Section } from "../ui/Section";
import { Loaded } from "../ui/states";

const TITLES: Record<string, string> = {
  models: "Models, with their history and the bin",
  results: "Results and experiments",
  datasets: "Data sets",
  runs: "Live runs",
  searches: "Searches",
};

const megabytes = (bytes: number) => `${formatNumber(bytes / 2 ** 20, 3)} MB`;

/** How much of the storage quota is used, and by what. */
export function Storage() {
  const query = useQuery({
    queryKey: ["storage"],
    queryFn: () => ok(api.GET("/api/storage/")),
    // Measuring reads all that the user stores.
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  return (
    <Section title="Storage" description="Erasing a model from the bin frees its results too.">
      <Loaded query={query}>
        {({ quota, used, kinds }) => (
          <>
            <Progress value={(100 * used) / quota} aria-label="Share of the quota used" />
            <Text size="sm">
              <b>
                {megabytes(used)} of {megabytes(quota)}
              </b>
              {Object.entries(kinds)
                .filter(([, bytes]) => bytes > 0)
                .map(([kind, bytes]) => ` · ${TITLES[kind] ?? kind}: ${megabytes(bytes)}`)}
            </Text>
          </>
        )}
      </Loaded>
    </Section>
  );
}
