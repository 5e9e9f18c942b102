import { Code, SimpleGrid, Stack, Text } from "@mantine/core";
import { Section } from "../ui/Section";

const LAYOUTS = [
  {
    title: "Cases",
    text: "A row for each case, with a column for what was true and one for each test or sensor. Cells may be empty.",
    example: "Sepsis,CRP,Culture\nyes,112,positive\nno,8,\nno,41,negative",
    simulated: false,
  },
  {
    title: "Scenarios",
    text: "A row for each run of a simulator, with what each action would pay and what could be read.",
    example: "Drill,Sell,Seismic\n420,90,0.81\n-150,90,0.22\n35,90,0.47",
    simulated: true,
  },
  {
    title: "Impacts",
    text: "The harm done by the time a site detects an event. A row with no sensor gives the harm if none does. An .impact file does as well.",
    example: "scenario,sensor,impact\nLeak 1,Valve A,120\nLeak 1,Valve B,340\nLeak 1,,900",
    simulated: true,
  },
];

/** How to lay out a file. A user who has said what they have is told only of that. */
export function LayoutHelp({ use }: { use: string | null }) {
  const layouts = LAYOUTS.filter(({ simulated }) => !use || simulated === (use === "simulated"));
  return (
    <Section
      title="How to lay out a file"
      description="A CSV or Excel file, with a row of headings."
    >
      <SimpleGrid cols={{ base: 1, sm: Math.max(2, layouts.length) }} spacing="lg">
        {layouts.map(({ title, text, example }) => (
          <Stack key={title} gap={4}>
            <Text size="sm" fw={600}>
              {title}
            </Text>
            <Text size="sm" c="dimmed" flex={1}>
              {text}
            </Text>
            <Code block>{example}</Code>
          </Stack>
        ))}
      </SimpleGrid>
    </Section>
  );
}
