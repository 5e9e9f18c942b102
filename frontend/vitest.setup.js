import { BroadcastChannel } from "node:worker_threads";

// Neither happy-dom nor a fresh context has one.
globalThis.BroadcastChannel = BroadcastChannel;
