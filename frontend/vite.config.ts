import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import type { Rolldown } from "vite";
import { defineConfig, type Plugin } from "vitest/config";

const textOf = (file: Rolldown.OutputChunk | Rolldown.OutputAsset) =>
  file.type === "chunk" ? file.code : Buffer.from(file.source).toString();

/** The server sends a file's .gz twin to browsers that accept it. */
const gzipTwins: Plugin = {
  name: "gzip-twins",
  writeBundle({ dir }, bundle) {
    for (const [name, file] of Object.entries(bundle)) {
      if (!/\.(js|css)$/.test(name)) continue;
      writeFileSync(`${dir}/${name}.gz`, gzipSync(textOf(file), { level: 9 }));
    }
  },
};

/** Mantine's classes are named like `m_77c9d27d`, in its scripts and its style sheets alike. */
const everyComponentStyled: Plugin = {
  name: "every-component-styled",
  writeBundle(_, bundle) {
    const files = Object.values(bundle);
    const styles = files
      .filter(({ fileName }) => fileName.endsWith(".css"))
      .map(textOf)
      .join();
    const modules = files.flatMap((file) => Object.entries("modules" in file ? file.modules : {}));
    const unstyled = modules.flatMap(([id, { code }]) => {
      const classes = code?.match(/\bm_[0-9a-f]{5,8}\b/g);
      return classes && !classes.some((name) => styles.includes(name)) ? basename(id) : [];
    });
    if (unstyled.length) this.error(`src/app/mantine.css lacks the styles of ${unstyled}.`);
  },
};

export default defineConfig({
  plugins: [react(), gzipTwins, everyComponentStyled],
  build: {
    outDir: "../activefusion/web",
    emptyOutDir: true,
    chunkSizeWarningLimit: 800,
    reportCompressedSize: false,
    modulePreload: { polyfill: false },
    rolldownOptions: {
      // Libraries carry directives for React's compiler, which mean nothing in a bundle.
      onLog: (level, log, handle) => log.code === "MODULE_LEVEL_DIRECTIVE" || handle(level, log),
    },
  },
  // `npm run dev` expects `activefusion serve` on its default port.
  server: { proxy: { "/api": { target: "http://127.0.0.1:8000", changeOrigin: false } } },
  test: {
    environment: "happy-dom",
    include: ["src/**/*.test.{ts,tsx}"],
    // Each file gets a fresh context, which is far quicker to make than a fresh process.
    pool: "vmThreads",
    setupFiles: "vitest.setup.js",
  },
});
