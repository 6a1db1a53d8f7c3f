import type { Setup } from "./main.js";

/** The commands that keep running and have no single result, so they are not operations. */
export const SERVICES: { name: string; group: string; summary: string; setup(): Promise<Setup> }[] = [];
