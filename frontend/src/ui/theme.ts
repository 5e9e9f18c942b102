import { type CSSVariablesResolver, createTheme, type DEFAULT_THEME } from "@mantine/core";
import { FONT, type Palette, palettes } from "./palette";

const shades = (hexes: string) => hexes.split(" ") as unknown as typeof DEFAULT_THEME.colors.dark;

export const theme = createTheme({
  primaryColor: "blue",
  primaryShade: { light: 7, dark: 7 },
  // Shade 7 carries white text and shade 9 is text on shade 1, each at 4.5:1 or more.
  colors: {
    blue: shades("#f1f4fd #e4ebfb #c5d3f8 #a9bef6 #93aef5 #6489e8 #456dd9 #2f55c4 #2747a6 #203a87"),
    teal: shades("#edfaf7 #d9f3ed #b0e7da #84dcc9 #5dd3bd #27b39b #0f9482 #0a7264 #095f54 #074d44"),
    green: shades(
      "#eff9f2 #dcf2e3 #b8e5c6 #92daaa #6fd18f #3bad63 #269049 #1b7339 #166030 #124e27",
    ),
    yellow: shades(
      "#fef8ec #fdeed2 #f8dca7 #f2c880 #ebb45f #d9941f #b87409 #8f5600 #784800 #633b00",
    ),
    orange: shades(
      "#fef4ed #fde6d6 #fbcdae #f8b68b #f5a06a #e87a30 #cc5f14 #a94a0a #8d3e08 #733207",
    ),
    red: shades("#fdf1f1 #fbe2e2 #f8c4c5 #f7abad #f59396 #e65c60 #d43e43 #bb2a2f #9e2327 #821d20"),
    gray: shades("#f6f7f9 #eff1f4 #e7eaee #dfe3e9 #c9cfd9 #a3adbd #6b7587 #566072 #39414f #1b2230"),
    dark: shades("#e2e6ed #c3cad6 #a3adbd #7f899b #333a47 #2b313d #232833 #1b1f27 #14171d #0f1116"),
  },
  black: palettes.light.text,
  fontFamily: FONT,
  headings: {
    fontFamily: FONT,
    fontWeight: "600",
    sizes: {
      h1: { fontSize: "1.5rem" },
      h2: { fontSize: "1.125rem" },
      h3: { fontSize: "1rem" },
      h4: { fontSize: "0.875rem" },
    },
  },
  defaultRadius: "md",
  radius: { sm: "0.25rem", md: "0.375rem", lg: "0.625rem" },
  cursorType: "pointer",
  respectReducedMotion: true,
  components: {
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600 } },
    Card: { defaultProps: { withBorder: true, radius: "lg", bg: "var(--af-surface)" } },
    Drawer: { defaultProps: { closeButtonProps: { "aria-label": "Close" } } },
    InputWrapper: {
      styles: { description: { fontSize: "0.75rem" }, error: { fontSize: "0.75rem" } },
    },
    Menu: { defaultProps: { shadow: "md" } },
    Modal: {
      defaultProps: { radius: "lg", closeButtonProps: { "aria-label": "Close" } },
      styles: { title: { fontWeight: 600 } },
    },
    Notification: { defaultProps: { closeButtonProps: { "aria-label": "Dismiss" } } },
    Tooltip: { defaultProps: { openDelay: 300, fz: "xs" } },
  },
});

function variables({ series: _, ...colours }: Palette): Record<string, string> {
  const own = Object.entries(colours).map(([name, value]) => [
    `--af-${name.replace("Fill", "-fill")}`,
    value,
  ]);
  return {
    ...Object.fromEntries(own),
    "--mantine-color-dimmed": colours.dimmed,
    "--mantine-color-placeholder": colours.arc,
    "--mantine-color-error": colours.bad,
  };
}

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: variables(palettes.light),
  dark: variables(palettes.dark),
});
