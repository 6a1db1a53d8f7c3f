import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { caseOf, change, FIX, obey, skillFiles, world } from "../support/world.js";
import { CHROMIUM, openBrowser } from "./browser.js";

const MARKUP = `</script></style></div><script>document.title="ran"</script><img src="http://127.0.0.1:1/x"><b id="injected">"'&amp;`;

describe.skipIf(!CHROMIUM)("the report in Chromium", () => {
  let browser: Awaited<ReturnType<typeof openBrowser>>;
  beforeAll(async () => {
    browser = await openBrowser();
    await browser.send("Network.emulateNetworkConditions", {
      offline: true,
      latency: 0,
      downloadThroughput: -1,
      uploadThroughput: -1,
    });
  });
  afterAll(() => browser.close());

  async function open(repo) {
    const url = pathToFileURL((await repo.api.report()).out).href;
    await browser.open(url);
    return url;
  }

  it("is whole offline, asks no host for anything, and shows what a model wrote as text", async () => {
    const files = skillFiles("colours", { sky: "green" }, { sky: "blue" });
    files["suites/colours/more.json"] = JSON.stringify([caseOf("<i>fog", "fog", "grey")]);
    const repo = await world({
      files,
      answer: (asked) => (obey(asked) === "blue" ? "blue" : `${MARKUP}\u001b[2J\u202e=cmd()`),
      proposals: [{ ...change("sky", "green", MARKUP), why: MARKUP }, FIX],
    });
    await repo.api.improve({ skill: "colours" });
    const url = await open(repo);
    const page = await browser.inPage(() => {
      for (const details of document.querySelectorAll("details")) details.open = true;
      const texts = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent);
      return {
        title: document.title,
        strangers: document.querySelectorAll("script, img, iframe, i, #injected").length,
        styled: getComputedStyle(document.querySelector("header")).position,
        points: document.querySelectorAll(".chart circle").length,
        answers: texts(".pane .text"),
        added: texts(".added"),
        reasons: texts(".why"),
      };
    });
    expect(page).toMatchObject({
      title: expect.stringContaining("Ratchet"),
      strangers: 0,
      styled: "sticky",
      points: 2,
    });
    expect(page.answers).toEqual(expect.arrayContaining([`${MARKUP}\\x1b[2J\\u202e=cmd()`, "blue"]));
    expect(page.added).toContain(`- For sky say ${MARKUP}.`);
    expect(page.reasons).toContain(MARKUP);
    expect(browser.seen).toEqual({ requests: [url], complaints: [] });

    // Had anything slipped through, the page's policy would still not run it.
    const title = await browser.inPage(() => {
      document.body.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
      return document.title;
    });
    expect(title).toBe(page.title);
  });

  it("filters for failures, errors and differences", async () => {
    const says = { sky: "green", grass: "green" };
    const repo = await world({
      files: skillFiles("colours", says, { sky: "blue", grass: "green", fog: "unsure", rain: "unsure" }),
      answer: (asked) => (asked.input.includes("rain") ? { hang: true } : obey(asked)),
      agent: { timeout: 3 },
    });
    async function shownBy(label) {
      const place = await browser.inPage((text) => {
        const { x, y } = [...document.querySelectorAll("label")]
          .find((each) => each.textContent === text)
          .getBoundingClientRect();
        return { x: x + 5, y: y + 5 };
      }, label);
      for (const type of ["mousePressed", "mouseReleased"]) {
        await browser.send("Input.dispatchMouseEvent", { type, ...place, button: "left", clickCount: 1 });
      }
      return browser.inPage(() =>
        [...document.querySelectorAll(".case .name, .no-match")]
          .filter((element) => element.checkVisibility())
          .map((element) => element.textContent)
          .sort(),
      );
    }
    await repo.api.eval({ repeats: 1, cases: ["fog"] });
    await open(repo);
    expect(await shownBy("Failures")).toEqual(["No case in this report matches the filter."]);

    await repo.api.eval({ repeats: 1 });
    await open(repo);
    expect(await shownBy("Failures")).toEqual(["sky"]);
    expect(await shownBy("Errors")).toEqual(["rain"]);
    expect(await shownBy("Differences")).toEqual(["grass"]);
    expect(await shownBy("Everything")).toEqual(["fog", "grass", "rain", "sky"]);
  });
});
