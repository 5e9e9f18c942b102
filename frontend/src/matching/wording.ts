/** The solver's messages about a spreadsheet, as a screen shows them. */

/** A field beside the message takes the place of the option that it names. */
export const withoutOptionNames = (message: string) =>
  message.replace(/ \(the options? '[a-z_]+'(?: and '[a-z_]+')?\)/g, "");

/** The same, under a heading that already names the file. */
export function onScreen(message: string, file: string): string {
  const rest = message.startsWith(file)
    ? message.slice(file.length).replace(/^[,:] /, "")
    : message;
  return withoutOptionNames(
    rest.startsWith(" ") ? `The file${rest}` : rest.charAt(0).toUpperCase() + rest.slice(1),
  );
}
