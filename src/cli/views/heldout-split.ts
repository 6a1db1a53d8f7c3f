import type { MovedCases } from "../../cases/heldout.js";
import { movedCases } from "../parts/moved-cases.js";

export const view = (moved: MovedCases): string => movedCases("to the held-out set", moved);
