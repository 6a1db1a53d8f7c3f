import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { cell, forge } from "../support/verdicts.js";
import { COLOURS, caseOf, change, FIX, obey, skillFiles, world } from "../support/world.js";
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
        styled: getComputedStyle(document.querySelector("header")).display,
        points: document.querySelectorAll(".chart circle").length,
        answers: texts(".pane .text"),
        added: texts(".added"),
        reasons: texts(".why"),
      };
    });
    expect(page).toMatchObject({
      title: expect.stringContaining("Ratchet"),
      strangers: 0,
      styled: "flex",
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

  it("answers the four questions on its first screen, and fits a desktop and a phone", async () => {
    const long = "a-case-with-a-very-long-name".repeat(4);
    const repo = await world({ files: { ...COLOURS, ...skillFiles("sounds", { cat: "meow" }, { cat: "meow" }) } });
    const [{ id }] = (await repo.api.improve({ skill: "colours" })).candidates;
    const theirs = Array.from({ length: 60 }, (_, index) => cell(`${long}${index}`, 0, 0, { skill: "sounds" }));
    forge(repo, id, { cells: (real) => [...theirs, ...real] });
    await open(repo);
    const look = () => {
      const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
      const onScreen = (each) => each.getBoundingClientRect().bottom <= innerHeight;
      return {
        first: shown(".morning, .summary, .command, .added, .told p")
          .filter(onScreen)
          .map((each) => each.textContent)
          .join("\n"),
        rows: shown(".candidate .case .name").map((each) => each.textContent),
        overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
      };
    };
    const unfold = (open) => {
      for (const details of document.querySelectorAll("details:not(.candidate)")) details.open = open;
    };
    for (const [width, height, details] of [
      [1280, 720, /got better.*None of its \d+ cases got worse.*An answer takes/s],
      [360, 740, /Why: The sky is blue/],
    ]) {
      await browser.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
      const { first, rows } = await browser.inPage(look);
      expect(first).toMatch(
        /\$0\.\d+ .*calls.*decision: 1.*better, none worse, .*tokens.*ratchet adopt.*sky say blue/s,
      );
      expect(first).toMatch(details);
      expect(rows[0]).toMatch(/sky.*better/);
      await browser.inPage(unfold, true);
      const whole = await browser.inPage(look);
      expect([whole.overflow, whole.rows.filter((name) => name.includes(long)).length]).toEqual([0, 60]);
      await browser.inPage(unfold, false);
    }
    const unfiltered = await browser.inPage(look);
    await browser.inPage(() => document.querySelector("#error").click());
    expect(await browser.inPage(look)).toEqual(unfiltered);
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
        const found = [...document.querySelectorAll("label")].find((each) => each.textContent === text);
        found.scrollIntoView();
        const { x, y } = found.getBoundingClientRect();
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
    expect(await shownBy("Failures")).toEqual(["No measured case matches the filter."]);

    await repo.api.eval({ repeats: 1 });
    await open(repo);
    expect(await shownBy("Failures")).toEqual(["sky"]);
    expect(await shownBy("Errors")).toEqual(["rain"]);
    expect(await shownBy("Differences")).toEqual(["grass"]);
    expect(await shownBy("Everything")).toEqual(["fog", "grass", "rain", "sky"]);
  });
});
