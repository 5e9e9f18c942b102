import { bestLayout } from "./best";
import type { Block } from "./layers";

self.onmessage = ({ data }: MessageEvent<Block[]>) => self.postMessage(bestLayout(data));
