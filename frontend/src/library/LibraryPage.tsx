import { Box, Button, Flex } from "@mantine/core";
import { Plus } from "lucide-react";
import { Link, useLocation, useSearchParams } from "wouter";
import { useCollections } from "../api/library";
import { ImportButton } from "../exchange/ImportButton";
import { ImportDropZone } from "../exchange/ImportDropZone";
import { Page } from "../ui/Page";
import { readShelf } from "../ui/shelf";
import { Bin } from "./Bin";
import { CollectionHeader } from "./CollectionHeader";
import { ModelList } from "./ModelList";
import { Shelves } from "./Shelves";

export default function LibraryPage() {
  const [, navigate] = useLocation();
  const shelf = readShelf(useSearchParams()[0]);
  const collection = useCollections().data?.find(({ id }) => id === shelf.collection);
  const open = (id: string) => navigate(`/models/${id}`);
  return (
    <Page
      title="Library"
      actions={
        <>
          <ImportButton onImported={open} />
          <Button component={Link} href="/new" leftSection={<Plus size={16} />}>
            New model
          </Button>
        </>
      }
    >
      <Flex gap="xl" direction={{ base: "column", sm: "row" }}>
        <Shelves shelf={shelf} />
        <Box flex={1} miw={0}>
          {collection && <CollectionHeader collection={collection} />}
          {shelf.bin ? <Bin /> : <ModelList key={JSON.stringify(shelf)} shelf={shelf} />}
        </Box>
      </Flex>
      <ImportDropZone onImported={open} />
    </Page>
  );
}
