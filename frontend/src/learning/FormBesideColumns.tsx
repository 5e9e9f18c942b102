import { Grid, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { Section } from "../ui/Section";

interface Props {
  title: string;
  description: string;
  onSubmit: () => void;
  /** The data set's columns, whose inputs belong to the form too. */
  columns: ReactNode;
  children: ReactNode;
}

/** The layout of every form that makes a model of a data set. */
export function FormBesideColumns({ title, description, onSubmit, columns, children }: Props) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <Grid gap="lg">
        <Grid.Col span={{ base: 12, md: 5 }}>
          <Section title={title} description={description}>
            <Stack gap="sm">{children}</Stack>
          </Section>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 7 }}>{columns}</Grid.Col>
      </Grid>
    </form>
  );
}
