import { TagsInput, type TagsInputProps } from "@mantine/core";

/** Texts that stand for a missing value, such as a logger's -999. */
export function MissingField(props: Pick<TagsInputProps, "value" | "onChange" | "size">) {
  return (
    <TagsInput
      label="Missing values"
      description="Besides empty cells, ? and NA. Such as -999."
      inputWrapperOrder={["label", "input", "description"]}
      placeholder="Type one and press Enter"
      splitChars={[]}
      {...props}
    />
  );
}
