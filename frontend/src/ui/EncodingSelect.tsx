import { NativeSelect } from "@mantine/core";

const ENCODINGS = {
  "utf-8": "Unicode",
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  "windows-1257": "Baltic",
  "windows-1258": "Vietnamese",
  "iso-8859-2": "Central European, Unix",
  "koi8-r": "Cyrillic, Unix",
  macintosh: "Western European, old Mac",
  cp850: "Western European, DOS",
  cp874: "Thai",
  cp932: "Japanese, Shift JIS",
  gb18030: "Chinese, simplified",
  big5: "Chinese, traditional",
  cp949: "Korean",
};

interface Props {
  /** The encoding that was assumed or chosen; nothing if the file could not be read. */
  value: string | null | undefined;
  onChange: (encoding: string) => void;
  /** What it shows while there is no value. */
  placeholder?: string;
}

/** For a file that is not Unicode, whose bytes do not say which letters they stand for. */
export function EncodingSelect({ value, onChange, placeholder = "Choose…" }: Props) {
  const known = Object.entries(ENCODINGS).map(([name, script]) => ({
    value: name,
    label: `${script} (${name})`,
  }));
  const other = { value: value ?? "", label: value ?? placeholder, disabled: true };
  return (
    <NativeSelect
      label="Encoding"
      data={value && value in ENCODINGS ? known : [other, ...known]}
      value={value ?? ""}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}
