import { onTestFinished } from "vitest";
import { openModel } from "../../src/model/open.js";
import { folder, makeCall } from "../support/builders.js";
import { mockModel } from "../support/mock-model.js";

export const ROLES = {
  chat: (mock) => ({ provider: "openai", baseUrl: mock.url }),
  responses: (mock) => ({ provider: "openai", baseUrl: mock.url, api: "responses" }),
  anthropic: (mock) => ({ provider: "anthropic", baseUrl: mock.origin }),
};

/** `answers` is a function, or replies to give in turn, the last one for ever. */
export async function start(api, answers, settings = {}) {
  const next = () => (answers.length > 1 ? answers.shift() : answers[0]);
  const mock = await mockModel(Array.isArray(answers) ? next : answers);
  const notes = [];
  const role = { model: "m", ...ROLES[api](mock), ...settings };
  const model = await openModel(role, { root: folder(), emit: (event) => notes.push(event.message) });
  onTestFinished(() => Promise.all([model.close(), mock.close()]));
  const ask = (request = {}, call = makeCall()) =>
    model.complete({ system: "Be brief.", messages: [{ role: "user", text: "Hello." }], ...request }, call);
  return { mock, notes, ask, requests: mock.requests };
}
