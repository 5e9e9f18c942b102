import { Anchor, Button, Card, Stack } from "@mantine/core";
import { Sheet } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { formatAgo } from "../ui/format";
import { Page } from "../ui/Page";
import { Pager } from "../ui/Pager";
import { Row, Rows } from "../ui/Rows";
import { Empty, Loaded } from "../ui/states";
import { DatasetActions } from "./DatasetActions";
import { type Dataset, describeDataset, useDatasets } from "./datasets";
import { LayoutHelp } from "./LayoutHelp";
import { UploadButton } from "./UploadButton";

const PAGE_SIZE = 25;
const OF_CASES = "Build a model from one, or refit a model's tables from several in its Learn tab.";
const OF_SIMULATIONS =
  "Upload a simulator’s table of scenarios, or of the impacts of events, to rank sensors.";

export default function DatasetsPage() {
  const [page, setPage] = useState(1);
  const [, navigate] = useLocation();
  const use = useSearchParams()[0].get("use");
  const openIfOne = ([first, second]: Dataset[]) =>
    first && !second ? navigate(`/data/${first.id}${location.search}`) : setPage(1);
  return (
    <Page
      title="Data sets"
      description={use === "simulated" ? OF_SIMULATIONS : OF_CASES}
      actions={<UploadButton onUploaded={openIfOne}>Upload data</UploadButton>}
    >
      <Loaded query={useDatasets(page, PAGE_SIZE)}>
        {({ count, results }) => (
          <>
            <Card padding="md">
              {count === 0 ? (
                <Empty
                  icon={Sheet}
                  title="No data sets yet"
                  hint="What you upload stays private until you share it."
                />
              ) : (
                <Stack>
                  <Rows>
                    {results.map((dataset) => (
                      <DatasetRow key={dataset.id} dataset={dataset} />
                    ))}
                  </Rows>
                  <Pager page={page} size={PAGE_SIZE} count={count} onChange={setPage} />
                </Stack>
              )}
            </Card>
            <LayoutHelp use={use} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function DatasetRow({ dataset }: { dataset: Dataset }) {
  const href = `/data/${dataset.id}`;
  return (
    <Row
      icon={Sheet}
      title={
        <Anchor component={Link} href={href} inherit>
          {dataset.name}
        </Anchor>
      }
      detail={`${describeDataset(dataset)} · ${formatAgo(dataset.created)}`}
    >
      <Button component={Link} href={href} variant="subtle" size="xs">
        Build a model
      </Button>
      <DatasetActions dataset={dataset} />
    </Row>
  );
}
