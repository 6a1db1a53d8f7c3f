// A mock judge that reads its prompt to the letter.

/** The parts of a judge's prompt: the numbered criteria, and the reply and files of the work. */
export function readWork(prompt) {
  const work = prompt.slice(prompt.lastIndexOf("The work to judge:"), prompt.lastIndexOf("The criteria:"));
  const fenced = [...work.matchAll(/^(REPLY|FILE "(.*)", \w+):\n(`{3,})\n([\s\S]*?)\n\3$/gm)];
  return {
    criteria: [...prompt.slice(prompt.lastIndexOf("The criteria:")).matchAll(/^\d+\. (.*)$/gm)].map(
      (match) => match[1],
    ),
    reply: fenced.find((match) => match[1] === "REPLY")?.[4] ?? "",
    files: Object.fromEntries(fenced.filter((match) => match[2]).map((match) => [match[2], match[4]])),
  };
}

/** `decide(criterion, work)` gives true, false or part of a judgment. Asked for rewordings, it makes them up. */
export const judgeBy =
  (decide) =>
  ({ system, input }) => {
    const work = readWork(input);
    if (system.includes("rewordings"))
      return JSON.stringify({ rewordings: work.criteria.map((_, index) => `Better wording ${index + 1}.`) });
    const judgments = work.criteria.map((criterion, index) => {
      const given = decide(criterion, work);
      const own = typeof given === "boolean" ? { met: given } : given;
      return [index + 1, { about: "reply", quote: "", evidence: "Seen.", ...own }];
    });
    return JSON.stringify({ judgments: Object.fromEntries(judgments) });
  };

/** "Says X" holds where the reply has X, and "Writes X" where a file has. Any other criterion always holds. */
export const literalJudge = judgeBy((criterion, { reply, files }) => {
  const [, verb, word] = /^(Says|Writes) (\w+)/.exec(criterion) ?? [];
  if (!verb) return true;
  const met = (verb === "Says" ? [reply] : Object.values(files)).some((text) => text.includes(word));
  return { met, about: verb === "Says" ? "reply" : "files", quote: met ? word : "" };
});
