export { view } from "../parts/decision.js";
